// The only file of the server that sees gRPC.

#include "server/server.h"

#include <chrono>

#include "absl/strings/numbers.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/support/log.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/grpcpp.h"
#include "linkrec/v1/admin_service.grpc.pb.h"
#include "linkrec/v1/link_service.grpc.pb.h"
#include "linkrec/v1/model_service.grpc.pb.h"
#include "linkrec/v1/rule_service.grpc.pb.h"
#include "server/admin_handlers.h"
#include "server/link_handlers.h"
#include "server/model_handlers.h"
#include "server/query_handlers.h"
#include "server/rule_handlers.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

using grpc::ServerContext;

// Below the 10 seconds that Docker allows before it kills.
constexpr auto kDrainTime = std::chrono::seconds(7);

grpc::Status Finish(ServerContext* context, const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  if (const std::string reason = ReasonOf(status); !reason.empty()) {
    context->AddTrailingMetadata(kReasonTrailer, reason);
  }
  if (absl::IsUnavailable(status)) spdlog::error("{}", Printable(MessageOf(status)));
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

auto AbandonedIn(ServerContext* context) {
  return [context] { return context->IsCancelled(); };
}

// Overrides a unary method with the handler of the same name; further arguments go to the handler.
#define LINKREC_UNARY(Method, ...)                                                            \
  grpc::Status Method(ServerContext* context, const v1::Method##Request* request,             \
                      v1::Method##Response* response) override {                              \
    return Finish(context, handlers_.Method(*request, *response __VA_OPT__(, ) __VA_ARGS__)); \
  }

// The same for a method that streams its responses.
#define LINKREC_STREAMING(Method)                                                                  \
  grpc::Status Method(ServerContext* context, const v1::Method##Request* request,                  \
                      grpc::ServerWriter<v1::Method##Response>* stream) override {                 \
    const auto send = [&](const v1::Method##Response& message) { return stream->Write(message); }; \
    return Finish(context, handlers_.Method(*request, send));                                      \
  }

class LinkService final : public v1::LinkService::Service {
 public:
  explicit LinkService(Engine& engine) : handlers_(engine) {}

  LINKREC_UNARY(Recommend)
  LINKREC_UNARY(BatchRecommend, AbandonedIn(context))
  LINKREC_UNARY(FindSimilar)
  LINKREC_UNARY(Predict, AbandonedIn(context))
  LINKREC_UNARY(WriteLinks)
  LINKREC_UNARY(GetNode)
  LINKREC_UNARY(ListLinks)

 private:
  struct Handlers : LinkHandlers, QueryHandlers {
    explicit Handlers(Engine& engine) : LinkHandlers(engine), QueryHandlers(engine) {}
  };

  Handlers handlers_;
};

class RuleService final : public v1::RuleService::Service {
 public:
  explicit RuleService(Engine& engine) : handlers_(engine) {}

  LINKREC_UNARY(WriteRules)
  LINKREC_UNARY(ListRules)
  LINKREC_UNARY(DeleteNodes)

 private:
  RuleHandlers handlers_;
};

class AdminService final : public v1::AdminService::Service {
 public:
  explicit AdminService(Engine& engine) : handlers_(engine) {}

  LINKREC_UNARY(CreateGraph)
  LINKREC_UNARY(ListGraphs)
  LINKREC_UNARY(DeleteGraph)
  LINKREC_UNARY(GetStats)
  LINKREC_UNARY(DescribeGraph)
  LINKREC_UNARY(SampleNodes)
  LINKREC_STREAMING(ExportLinks)

  grpc::Status ImportLinks(ServerContext* context,
                           grpc::ServerReader<v1::ImportLinksRequest>* stream,
                           v1::ImportLinksResponse* response) override {
    const auto receive = [&](v1::ImportLinksRequest& message) { return stream->Read(&message); };
    return Finish(context, handlers_.ImportLinks(receive, *response));
  }

 private:
  AdminHandlers handlers_;
};

class ModelService final : public v1::ModelService::Service {
 public:
  explicit ModelService(Engine& engine) : handlers_(engine) {}

  LINKREC_STREAMING(Train)
  LINKREC_STREAMING(Evaluate)
  LINKREC_STREAMING(WatchJob)
  LINKREC_UNARY(CancelJob)
  LINKREC_UNARY(ListJobs)
  LINKREC_UNARY(ListModels)
  LINKREC_UNARY(UseModel)

 private:
  ModelHandlers handlers_;
};

// gRPC would take a missing host for every interface, a missing port for 443, and a large one
// modulo 65536.
absl::StatusOr<std::string> HostOf(const std::string& listen) {
  const size_t colon = listen.rfind(':');
  uint32_t port = 0;
  if (colon != std::string::npos && colon > 0 &&
      absl::SimpleAtoi(listen.substr(colon + 1), &port) && port <= 65535) {
    return listen.substr(0, colon);
  }
  return absl::InvalidArgumentError(
      fmt::format("cannot listen on {}: expected HOST:PORT, as in 127.0.0.1:7447", Quoted(listen)));
}

}  // namespace

struct Server::Parts {
  explicit Parts(Engine& engine) : links(engine), rules(engine), admin(engine), models(engine) {}

  LinkService links;
  RuleService rules;
  AdminService admin;
  ModelService models;
  std::unique_ptr<grpc::Server> grpc;
};

Server::Server(std::unique_ptr<Parts> parts, std::string address)
    : parts_(std::move(parts)), address_(std::move(address)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Engine& engine, const std::string& listen) {
  LINKREC_ASSIGN_OR_RETURN(const std::string host, HostOf(listen));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // gRPC's health service has no descriptor of its own for reflection to serve.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();

  auto parts = std::make_unique<Parts>(engine);
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(listen, grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  // By default gRPC keeps two idle threads, and starts and ends the others all the time.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 64);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.RegisterService(&parts->links)
      .RegisterService(&parts->rules)
      .RegisterService(&parts->admin)
      .RegisterService(&parts->models);
  parts->grpc = builder.BuildAndStart();
  if (parts->grpc == nullptr) {
    return absl::UnavailableError(
        fmt::format("cannot listen on {}: the port is in use or the address is not this machine's",
                    Quoted(listen)));
  }
  for (const char* service :
       {v1::LinkService::service_full_name(), v1::RuleService::service_full_name(),
        v1::AdminService::service_full_name(), v1::ModelService::service_full_name()}) {
    parts->grpc->GetHealthCheckService()->SetServingStatus(service, true);
  }
  return std::unique_ptr<Server>(new Server(std::move(parts), fmt::format("{}:{}", host, port)));
}

Server::~Server() {
  parts_->grpc->GetHealthCheckService()->Shutdown();
  parts_->grpc->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

void RouteLibraryLogs() {
  gpr_set_log_function(
      [](gpr_log_func_args* entry) { spdlog::warn("gRPC: {}", Printable(entry->message)); });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char*, int, const std::string& message) {
        spdlog::warn("Protobuf: {}", Printable(message));
      });
}

}  // namespace linkrec
