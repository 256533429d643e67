#include "server/handlers/api.h"

#include <algorithm>
#include <tuple>

#include "server/handlers/admin_handlers.h"
#include "server/handlers/attribute_handlers.h"
#include "server/handlers/backup_handlers.h"
#include "server/handlers/binding.h"
#include "server/handlers/feedback_handlers.h"
#include "server/handlers/link_handlers.h"
#include "server/handlers/model_handlers.h"
#include "server/handlers/query_handlers.h"
#include "server/handlers/replica_handlers.h"
#include "server/handlers/rule_handlers.h"
#include "server/handlers/sync_handlers.h"

namespace linkrec {
namespace {

absl::Status Ping(const v1::PingRequest& /*request*/, v1::PingResponse& /*response*/) {
  return absl::OkStatus();
}

// A deletion is an ordinary write, unless its caller waits for the files to be rewritten.
Queue QueueOfDeletion(const v1::DeleteNodesRequest& request) {
  return request.wait() ? Queue::kLong : Queue::kWrite;
}

}  // namespace

// Owns one object of each class of handlers, and binds their member functions.
struct Api::Handlers {
  Handlers(Engine& engine, Api& api)
      : gate(api.gate()),
        queries(engine, api.metrics()),
        links(engine),
        rules(engine),
        attributes(engine),
        feedback(engine),
        admin(engine),
        backups(engine, api.options()),
        models(engine),
        sync(engine),
        replicas(engine) {}

  std::vector<Method> BindAll();

  template <typename Group>
  Group& Object() {
    return std::get<Group&>(std::tie(queries, links, rules, attributes, feedback, admin, backups,
                                     models, sync, replicas));
  }

  // These two take a member function that is or is not const. Further arguments go to Bind.
  template <typename Group, typename... Arguments>
  Method Row(const MethodPolicy& policy, absl::Status (Group::*handler)(Arguments...),
             auto... more) {
    return Bind(gate, policy, Handler<Arguments...>(std::bind_front(handler, &Object<Group>())),
                more...);
  }
  template <typename Group, typename... Arguments>
  Method Row(const MethodPolicy& policy, absl::Status (Group::*handler)(Arguments...) const,
             auto... more) {
    return Bind(gate, policy, Handler<Arguments...>(std::bind_front(handler, &Object<Group>())),
                more...);
  }

  Gate& gate;
  QueryHandlers queries;
  LinkHandlers links;
  RuleHandlers rules;
  AttributeHandlers attributes;
  FeedbackHandlers feedback;
  AdminHandlers admin;
  BackupHandlers backups;
  ModelHandlers models;
  SyncHandlers sync;
  ReplicaHandlers replicas;
};

// A new method of the API needs one row here. Its handler's parameters say which messages it has,
// and whether they are streams.
std::vector<Method> Api::Handlers::BindAll() {
  return {
      Bind(gate, {"Ping", std::nullopt, Queue::kQuick, /*while_catching_up=*/true},
           std::function(Ping)),

      Row({"Recommend", Role::kRead, Queue::kList}, &QueryHandlers::Recommend),
      Row({"FindSimilar", Role::kRead, Queue::kList}, &QueryHandlers::FindSimilar),
      Row({"Explain", Role::kRead, Queue::kList}, &QueryHandlers::Explain),
      Row({"BatchRecommend", Role::kRead, Queue::kBulk}, &QueryHandlers::BatchRecommend,
          QueueChooser<v1::BatchRecommendRequest>(QueueOf)),
      Row({"Predict", Role::kRead, Queue::kBulk}, &QueryHandlers::Predict,
          QueueChooser<v1::PredictRequest>(QueueOf)),
      Row({"GetNode", Role::kRead, Queue::kQuick}, &LinkHandlers::GetNode),
      Row({"ListLinks", Role::kRead, Queue::kQuick}, &LinkHandlers::ListLinks),
      Row({"ListRules", Role::kRead, Queue::kQuick}, &RuleHandlers::ListRules),
      Row({"ListAttributes", Role::kRead, Queue::kQuick}, &AttributeHandlers::ListAttributes),
      Row({"GetResults", Role::kRead, Queue::kBulk}, &FeedbackHandlers::GetResults),
      Row({"GetListPolicy", Role::kRead, Queue::kQuick}, &FeedbackHandlers::GetListPolicy),
      Row({"ListExperiments", Role::kRead, Queue::kQuick}, &FeedbackHandlers::ListExperiments),
      Row({"ListSources", Role::kRead, Queue::kQuick}, &SyncHandlers::ListSources),
      Row({"ListGraphs", Role::kRead, Queue::kQuick}, &AdminHandlers::ListGraphs),
      Row({"GetStats", Role::kRead, Queue::kQuick}, &AdminHandlers::GetStats),
      Row({"SampleNodes", Role::kRead, Queue::kQuick}, &AdminHandlers::SampleNodes),
      Row({"ListModels", Role::kRead, Queue::kQuick}, &ModelHandlers::ListModels),
      Row({"ListJobs", Role::kRead, Queue::kQuick}, &ModelHandlers::ListJobs),
      Row({"GetReplica", Role::kRead, Queue::kQuick, /*while_catching_up=*/true},
          &ReplicaHandlers::GetReplica),

      Row({"WriteLinks", Role::kWrite, Queue::kWrite}, &LinkHandlers::WriteLinks),
      Row({"WriteRules", Role::kWrite, Queue::kWrite}, &RuleHandlers::WriteRules),
      Row({"DeleteNodes", Role::kWrite, Queue::kWrite}, &RuleHandlers::DeleteNodes,
          QueueOfDeletion),
      Row({"FreeIds", Role::kWrite, Queue::kWrite}, &RuleHandlers::FreeIds),
      Row({"MergeNodes", Role::kWrite, Queue::kWrite}, &RuleHandlers::MergeNodes),
      Row({"WriteAttributes", Role::kWrite, Queue::kWrite}, &AttributeHandlers::WriteAttributes),
      Row({"WriteChanges", Role::kWrite, Queue::kWrite}, &SyncHandlers::WriteChanges),
      Row({"ReportShown", Role::kWrite, Queue::kWrite}, &FeedbackHandlers::ReportShown),

      Row({"CreateGraph", Role::kAdmin, Queue::kWrite}, &AdminHandlers::CreateGraph),
      Row({"DeleteGraph", Role::kAdmin, Queue::kLong}, &AdminHandlers::DeleteGraph),
      Row({"DescribeGraph", Role::kAdmin, Queue::kLong}, &AdminHandlers::DescribeGraph),
      Row({"ImportLinks", Role::kAdmin, Queue::kLong}, &AdminHandlers::ImportLinks),
      Row({"MakeEqual", Role::kAdmin, Queue::kLong}, &SyncHandlers::MakeEqual),
      Row({"ExportLinks", Role::kAdmin, Queue::kLong}, &AdminHandlers::ExportLinks),
      Row({"RecommendAll", Role::kAdmin, Queue::kLong}, &QueryHandlers::RecommendAll),
      Row({"ExportAttributes", Role::kAdmin, Queue::kLong}, &AttributeHandlers::ExportAttributes),
      Row({"DefineAttribute", Role::kAdmin, Queue::kWrite}, &AttributeHandlers::DefineAttribute),
      Row({"DropAttribute", Role::kAdmin, Queue::kLong}, &AttributeHandlers::DropAttribute),
      Row({"SetPolicy", Role::kAdmin, Queue::kWrite}, &AttributeHandlers::SetPolicy),
      Row({"SetListPolicy", Role::kAdmin, Queue::kWrite}, &FeedbackHandlers::SetListPolicy),
      Row({"StartExperiment", Role::kAdmin, Queue::kLong}, &FeedbackHandlers::StartExperiment),
      Row({"StopExperiment", Role::kAdmin, Queue::kLong}, &FeedbackHandlers::StopExperiment),
      Row({"CreateBackup", Role::kAdmin, Queue::kLong}, &BackupHandlers::CreateBackup),
      Row({"ListBackups", Role::kAdmin, Queue::kQuick}, &BackupHandlers::ListBackups),
      Row({"GetDigest", Role::kAdmin, Queue::kLong}, &ReplicaHandlers::GetDigest),
      Row({"Train", Role::kAdmin, Queue::kLong}, &ModelHandlers::Train),
      Row({"Evaluate", Role::kAdmin, Queue::kLong}, &ModelHandlers::Evaluate),
      Row({"WatchJob", Role::kAdmin, Queue::kLong}, &ModelHandlers::WatchJob),
      Row({"CancelJob", Role::kAdmin, Queue::kQuick}, &ModelHandlers::CancelJob),
      Row({"UseModel", Role::kAdmin, Queue::kLong}, &ModelHandlers::UseModel),
      Row({"ExportPositions", Role::kAdmin, Queue::kLong}, &ModelHandlers::ExportPositions),
  };
}

Api::Api(Engine& engine, ServerOptions options)
    : options_(std::move(options)),
      metrics_(engine),
      gate_(engine, options_, metrics_),
      handlers_(std::make_unique<Handlers>(engine, *this)),
      methods_(handlers_->BindAll()) {}

Api::~Api() = default;

const Method* Api::Find(std::string_view full_name) const {
  const auto found = std::ranges::find_if(
      methods_, [&](const Method& method) { return method.descriptor->full_name() == full_name; });
  return found == methods_.end() ? nullptr : &*found;
}

}  // namespace linkrec
