#include "client/client.h"

#include <deque>
#include <thread>
#include <type_traits>

#include "absl/strings/str_split.h"
#include "client/connection.h"
#include "core/base/error.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kHealthTimeout(5000);
constexpr milliseconds kHealthTurn(500);
constexpr milliseconds kHealthInterval(20);

// A report of what was shown is the one write that needs no request id to be applied once.
template <typename Request>
constexpr bool kIsWrite = std::is_same_v<Request, v1::ReportShownRequest> ||
                          requires(Request request) { request.request_id(); };

template <typename Request>
bool MayBeSentAgain(const Request& request) {
  if constexpr (requires { request.record(); }) return !request.record();
  return true;
}

}  // namespace

class Client::Servers {
 public:
  explicit Servers(ClientOptions given) : options(std::move(given)) {
    const std::vector<std::string> addresses =
        absl::StrSplit(options.address, absl::ByAnyChar(", "), absl::SkipEmpty());
    for (const std::string& address :
         addresses.empty() ? std::vector{options.address} : addresses) {
      ClientOptions own = options;
      own.address = address;
      own.notices_silence |= addresses.size() > 1;
      connections.emplace_back(own);
    }
  }

  Connection& Current() { return connections[current_]; }

  // Tries each server at most once, starting with the last that answered. It moves on to the next
  // only if the call finds one unavailable and `may_go_on` is still true.
  absl::Status TryEach(absl::FunctionRef<absl::Status(Connection&)> call,
                       const bool& may_go_on = true) {
    absl::Status result;
    for (size_t tried = 0, first = current_; tried < connections.size(); ++tried) {
      const size_t index = (first + tried) % connections.size();
      absl::Status status = call(connections[index]);
      const bool gone = absl::IsUnavailable(status) ||
                        (absl::IsDeadlineExceeded(status) && connections.size() > 1);
      current_ = gone ? (index + 1) % connections.size() : index;
      if (!absl::IsUnavailable(status) || !may_go_on) return status;
      // An error with a server's own reason is kept, as it says more than another's silence.
      if (!HasAnyReason(result)) result = std::move(status);
    }
    return result;
  }

  // Makes a server that answers the current one, for a call that cannot move on to another.
  absl::Status ChooseHealthy(milliseconds timeout) {
    return TryEach([&](Connection& connection) { return connection.Health(timeout, false); });
  }

  // Returns the request with what it needs to be sent to any replica: an id, so that a write is
  // applied once, and the revision of this client's last write, so that a read sees it.
  template <typename Request>
  Request Prepared(Request request) const {
    if constexpr (requires { request.request_id(); }) {
      if (request.request_id().empty()) request.set_request_id(RandomName());
    }
    if constexpr (requires { request.min_revision(); }) {
      request.set_min_revision(std::max<uint64_t>(request.min_revision(), written_));
    }
    if constexpr (std::is_same_v<Request, v1::ExplainRequest>)
      *request.mutable_list() = Prepared(request.list());
    return request;
  }

  void NoteWrite(uint64_t revision) {
    for (uint64_t known = written_;
         known < revision && !written_.compare_exchange_weak(known, revision);) {
    }
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(Stub Connection::*stub,
                                grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& given) {
    const std::optional<Request> prepared =
        connections.size() > 1 ? std::optional(Prepared(given)) : std::nullopt;
    const auto deadline = std::chrono::system_clock::now() + options.timeout;
    const bool may_go_on = MayBeSentAgain(given);
    if (!may_go_on && connections.size() > 1) {
      LINKREC_RETURN_IF_ERROR(ChooseHealthy(options.timeout.count() > 0
                                                ? std::min(options.timeout, kHealthTimeout)
                                                : kHealthTimeout));
    }
    Response response;
    const auto send = [&](Connection& connection) {
      grpc::ClientContext context;
      LINKREC_RETURN_IF_ERROR(connection.Authorise(context));
      if (options.timeout.count() > 0) context.set_deadline(deadline);
      return connection.StatusOf(
          context, (connection.*stub.*method)(&context, prepared ? *prepared : given, &response));
    };
    LINKREC_RETURN_IF_ERROR(TryEach(send, may_go_on));
    if constexpr (kIsWrite<Request>) NoteWrite(response.revision());
    return response;
  }

  // A stream moves on to another server only before its first message has arrived.
  template <typename Stub, typename Request, typename Message>
  absl::Status Stream(Stub Connection::*stub,
                      std::unique_ptr<grpc::ClientReader<Message>> (Stub::*method)(
                          grpc::ClientContext*, const Request&),
                      const Request& given, Consumer<Message> consume) {
    const Request request = connections.size() > 1 ? Prepared(given) : given;
    bool silent = true;
    return TryEach(
        [&](Connection& connection) {
          grpc::ClientContext context;
          LINKREC_RETURN_IF_ERROR(connection.Authorise(context));
          const PingReader ping_reader(connection);
          const auto stream = (connection.*stub.*method)(&context, request);
          absl::Status consumed;
          for (Message message; consumed.ok() && stream->Read(&message); silent = false)
            consumed = consume(message);
          if (!consumed.ok()) context.TryCancel();
          consumed.Update(connection.StatusOf(context, stream->Finish()));
          return consumed;
        },
        silent);
  }

  // Sends the messages of `fill` through the stream that `open` gives, and then lets `receive` read
  // from it. The messages cannot be made twice, so the server is chosen first.
  template <typename Message>
  absl::Status Upload(Filler<Message> fill, auto open, auto receive) {
    if (connections.size() > 1) LINKREC_RETURN_IF_ERROR(ChooseHealthy(kHealthTimeout));
    Connection& connection = Current();
    grpc::ClientContext context;
    LINKREC_RETURN_IF_ERROR(connection.Authorise(context));
    const PingReader ping_reader(connection);
    const auto stream = open(connection, context);
    Message message;
    absl::Status status;
    do {
      message.Clear();
      status = fill(message);
    } while (status.ok() && stream->Write(message) && !message.commit());
    if (status.ok()) {
      stream->WritesDone();
      status = receive(*stream);
    }
    if (!status.ok()) context.TryCancel();
    status.Update(connection.StatusOf(context, stream->Finish()));
    return status;
  }

  // Does the same for a write that has one response.
  template <typename Stub, typename Message, typename Response>
  absl::StatusOr<Response> Upload(
      Stub Connection::*stub,
      std::unique_ptr<grpc::ClientWriter<Message>> (Stub::*method)(grpc::ClientContext*, Response*),
      Filler<Message> fill) {
    Response response;
    const auto open = [&](Connection& connection, grpc::ClientContext& context) {
      return (connection.*stub.*method)(&context, &response);
    };
    LINKREC_RETURN_IF_ERROR(Upload(fill, open, [](auto& /*stream*/) { return absl::OkStatus(); }));
    NoteWrite(response.revision());
    return response;
  }

  const ClientOptions options;
  std::deque<Connection> connections;

 private:
  std::atomic<size_t> current_ = 0;
  std::atomic<uint64_t> written_ = 0;
};

Client::Client(ClientOptions options) : servers_(std::make_unique<Servers>(std::move(options))) {}

Client::~Client() = default;

const ClientOptions& Client::options() const { return servers_->options; }

std::vector<std::string> Client::addresses() const {
  std::vector<std::string> all;
  for (const Connection& connection : servers_->connections)
    all.push_back(connection.options.address);
  return all;
}

double Client::lag_seconds() const { return servers_->Current().lag_seconds; }

absl::Status Client::Health(milliseconds patience) const {
  const auto end = std::chrono::steady_clock::now() + patience;
  // gRPC only reconnects promptly while a call is waiting for it.
  const auto await = [](Connection& connection) { return connection.Health(kHealthTurn, true); };
  for (; std::chrono::steady_clock::now() < end; std::this_thread::sleep_for(kHealthInterval)) {
    if (servers_->TryEach(await).ok()) return absl::OkStatus();
  }
  return servers_->ChooseHealthy(kHealthTimeout);
}

#define LINKREC_UNARY(stub, Method)                                                               \
  absl::StatusOr<v1::Method##Response> Client::Method(const v1::Method##Request& request) const { \
    return servers_->Call(&Connection::stub, &decltype(Connection::stub)::Method, request);       \
  }

#define LINKREC_STREAMING(stub, Method)                                                      \
  absl::Status Client::Method(const v1::Method##Request& request,                            \
                              Consumer<v1::Method##Response> consume) const {                \
    return servers_->Stream(&Connection::stub, &decltype(Connection::stub)::Method, request, \
                            consume);                                                        \
  }

LINKREC_UNARY(links, Recommend)
LINKREC_UNARY(links, BatchRecommend)
LINKREC_STREAMING(links, RecommendAll)
LINKREC_UNARY(links, Predict)
LINKREC_UNARY(links, WriteLinks)
LINKREC_UNARY(links, GetNode)
LINKREC_UNARY(links, ListLinks)
LINKREC_UNARY(links, FindSimilar)
LINKREC_UNARY(links, Explain)
LINKREC_UNARY(rules, WriteRules)
LINKREC_UNARY(rules, ListRules)
LINKREC_UNARY(rules, DeleteNodes)
LINKREC_UNARY(rules, FreeIds)
LINKREC_UNARY(rules, MergeNodes)
LINKREC_UNARY(attributes, WriteAttributes)
LINKREC_UNARY(attributes, ListAttributes)
LINKREC_UNARY(attributes, DefineAttribute)
LINKREC_UNARY(attributes, DropAttribute)
LINKREC_UNARY(attributes, SetPolicy)
LINKREC_STREAMING(attributes, ExportAttributes)
LINKREC_UNARY(feedback, ReportShown)
LINKREC_UNARY(feedback, GetResults)
LINKREC_UNARY(feedback, GetListPolicy)
LINKREC_UNARY(feedback, SetListPolicy)
LINKREC_UNARY(feedback, StartExperiment)
LINKREC_UNARY(feedback, StopExperiment)
LINKREC_UNARY(feedback, ListExperiments)
LINKREC_UNARY(admin, CreateGraph)
LINKREC_UNARY(admin, ListGraphs)
LINKREC_UNARY(admin, DeleteGraph)
LINKREC_UNARY(admin, GetStats)
LINKREC_UNARY(admin, DescribeGraph)
LINKREC_UNARY(admin, SampleNodes)
LINKREC_UNARY(admin, CreateBackup)
LINKREC_UNARY(admin, ListBackups)
LINKREC_UNARY(admin, GetReplica)
LINKREC_UNARY(admin, GetDigest)
LINKREC_UNARY(admin, Ping)
LINKREC_STREAMING(admin, ExportLinks)
LINKREC_STREAMING(models, Train)
LINKREC_STREAMING(models, Evaluate)
LINKREC_STREAMING(models, WatchJob)
LINKREC_UNARY(models, CancelJob)
LINKREC_UNARY(models, ListJobs)
LINKREC_UNARY(models, ListModels)
LINKREC_UNARY(models, UseModel)
LINKREC_STREAMING(models, ExportPositions)
LINKREC_UNARY(sync, ListSources)

absl::StatusOr<v1::ImportLinksResponse> Client::ImportLinks(
    Filler<v1::ImportLinksRequest> fill) const {
  return servers_->Upload(&Connection::admin, &v1::AdminService::Stub::ImportLinks, fill);
}

absl::StatusOr<v1::WriteChangesResponse> Client::WriteChanges(
    Filler<v1::WriteChangesRequest> fill) const {
  return servers_->Upload(&Connection::sync, &v1::SyncService::Stub::WriteChanges, fill);
}

absl::StatusOr<v1::MakeEqualResponse::Summary> Client::MakeEqual(
    Filler<v1::MakeEqualRequest> fill, Consumer<v1::Change> consume) const {
  const auto open = [](Connection& connection, grpc::ClientContext& context) {
    return connection.sync.MakeEqual(&context);
  };
  v1::MakeEqualResponse::Summary summary;
  const auto receive = [&](auto& stream) {
    for (v1::MakeEqualResponse message; stream.Read(&message); summary = message.summary()) {
      for (const v1::Change& change : message.changes()) LINKREC_RETURN_IF_ERROR(consume(change));
    }
    return absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(servers_->Upload(fill, open, receive));
  servers_->NoteWrite(summary.revision());
  return summary;
}

}  // namespace linkrec
