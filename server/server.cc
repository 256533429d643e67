#include "server/server.h"

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "grpc/reflection/v1alpha/reflection.grpc.pb.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "linkrec/v1/admin_service.grpc.pb.h"
#include "linkrec/v1/link_service.grpc.pb.h"
#include "linkrec/v1/model_service.grpc.pb.h"
#include "linkrec/v1/rule_service.grpc.pb.h"
#include "server/admin_handlers.h"
#include "server/backup_handlers.h"
#include "server/gate.h"
#include "server/link_handlers.h"
#include "server/model_handlers.h"
#include "server/query_handlers.h"
#include "server/reflection.h"
#include "server/replica_handlers.h"
#include "server/rule_handlers.h"

namespace linkrec {
namespace {

using grpc::ServerContext;
namespace reflection = grpc::reflection::v1alpha;

// Below the 10 seconds that Docker allows before it kills.
constexpr auto kDrainTime = std::chrono::seconds(7);

// Threads that wait for calls. By default gRPC keeps two, and starts and ends others all the time.
constexpr int kMostIdleThreads = 64;

struct Handlers {
  Handlers(Engine& served, ServerOptions given) : engine(served), options(std::move(given)) {}

  Engine& engine;
  const ServerOptions options;
  Metrics metrics{engine};
  Gate gate{engine, options, metrics};
  QueryHandlers queries{engine, metrics};
  LinkHandlers links{engine};
  RuleHandlers rules{engine};
  AdminHandlers admin{engine};
  BackupHandlers backups{engine, options};
  ModelHandlers models{engine};
  ReplicaHandlers replicas{engine};
};

template <typename Generated>
class ServiceOn : public Generated::Service {
 public:
  explicit ServiceOn(Handlers& handlers) : handlers_(handlers) {}

 protected:
  auto Sender(ServerContext* context, auto* stream) {
    return [=, this](const auto& message) {
      return handlers_.gate.Await(*context, false, [&] { return stream->Write(message); });
    };
  }
  auto Receiver(ServerContext* context, auto* stream) {
    return [=, this](auto& message) {
      return handlers_.gate.Await(*context, true, [&] { return stream->Read(&message); });
    };
  }

  Handlers& handlers_;
};

auto AbandonedIn(ServerContext* context) {
  return [context] { return context->IsCancelled(); };
}

Revision MinRevisionOf(const auto* request) {
  if constexpr (requires { request->min_revision(); }) return request->min_revision();
  return 0;
}

#define LINKREC_PASS(Method, request, handle)                                   \
  handlers_.gate.Pass(*context, IndexOfMethod(#Method), MinRevisionOf(request), \
                      [&] { return handle; })

// Overrides a unary method with the handler of the same name; further arguments go to the handler.
#define LINKREC_UNARY(group, Method, ...)                                                        \
  grpc::Status Method(ServerContext* context, const v1::Method##Request* request,                \
                      v1::Method##Response* response) override {                                 \
    return LINKREC_PASS(Method, request,                                                         \
                        handlers_.group.Method(*request, *response __VA_OPT__(, ) __VA_ARGS__)); \
  }

// The same for a method that streams its responses.
#define LINKREC_STREAMING(group, Method)                                            \
  grpc::Status Method(ServerContext* context, const v1::Method##Request* request,   \
                      grpc::ServerWriter<v1::Method##Response>* stream) override {  \
    return LINKREC_PASS(Method, request,                                            \
                        handlers_.group.Method(*request, Sender(context, stream))); \
  }

class LinkService final : public ServiceOn<v1::LinkService> {
  using ServiceOn::ServiceOn;

  LINKREC_UNARY(queries, Recommend)
  LINKREC_UNARY(queries, BatchRecommend, AbandonedIn(context))
  LINKREC_UNARY(queries, FindSimilar)
  LINKREC_UNARY(queries, Predict, AbandonedIn(context))
  LINKREC_UNARY(links, WriteLinks)
  LINKREC_UNARY(links, GetNode)
  LINKREC_UNARY(links, ListLinks)
};

class RuleService final : public ServiceOn<v1::RuleService> {
  using ServiceOn::ServiceOn;

  LINKREC_UNARY(rules, WriteRules)
  LINKREC_UNARY(rules, ListRules)
  LINKREC_UNARY(rules, DeleteNodes)
};

class AdminService final : public ServiceOn<v1::AdminService> {
  using ServiceOn::ServiceOn;

  LINKREC_UNARY(admin, CreateGraph)
  LINKREC_UNARY(admin, ListGraphs)
  LINKREC_UNARY(admin, DeleteGraph)
  LINKREC_UNARY(admin, GetStats)
  LINKREC_UNARY(admin, DescribeGraph, AbandonedIn(context))
  LINKREC_UNARY(admin, SampleNodes)
  LINKREC_STREAMING(admin, ExportLinks)
  LINKREC_UNARY(backups, CreateBackup, AbandonedIn(context))
  LINKREC_UNARY(backups, ListBackups)
  LINKREC_UNARY(replicas, GetReplica)
  LINKREC_UNARY(replicas, GetDigest, AbandonedIn(context))

  grpc::Status ImportLinks(ServerContext* context,
                           grpc::ServerReader<v1::ImportLinksRequest>* stream,
                           v1::ImportLinksResponse* response) override {
    return LINKREC_PASS(ImportLinks, stream,
                        handlers_.admin.ImportLinks(Receiver(context, stream), *response));
  }
};

class ModelService final : public ServiceOn<v1::ModelService> {
  using ServiceOn::ServiceOn;

  LINKREC_STREAMING(models, Train)
  LINKREC_STREAMING(models, Evaluate)
  LINKREC_STREAMING(models, WatchJob)
  LINKREC_UNARY(models, CancelJob)
  LINKREC_UNARY(models, ListJobs)
  LINKREC_UNARY(models, ListModels)
  LINKREC_UNARY(models, UseModel)
};

class ReflectionService final : public ServiceOn<reflection::ServerReflection> {
  using ServiceOn::ServiceOn;

  grpc::Status ServerReflectionInfo(
      ServerContext* context,
      grpc::ServerReaderWriter<reflection::ServerReflectionResponse,
                               reflection::ServerReflectionRequest>* stream) override {
    return LINKREC_PASS(ServerReflectionInfo, stream,
                        Reflect(Receiver(context, stream), Sender(context, stream)));
  }
};

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Access& access) {
  if (access.certificate.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      access.client_ca.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                               : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = access.client_ca;
  options.pem_key_cert_pairs.push_back({access.key, access.certificate});
  return grpc::SslServerCredentials(options);
}

void SetLimits(size_t calls, grpc::ServerBuilder& builder) {
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostIdleThreads);
  // The rest are for refusing calls.
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(calls + 4 * kMostIdleThreads));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 2000);
  // Pings find a peer that has vanished, and clients may send their own.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 1000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
}

}  // namespace

struct Server::Parts {
  Parts(Engine& engine, const ServerOptions& options) : handlers(engine, options) {}

  Handlers handlers;
  LinkService links{handlers};
  RuleService rules{handlers};
  AdminService admin{handlers};
  ModelService models{handlers};
  ReflectionService reflection{handlers};
  std::unique_ptr<grpc::Server> grpc;
  std::optional<bool> healthy;
  std::jthread health_keeper;

  void UpdateHealth() {
    const auto replica = handlers.engine.replica_status();
    const bool now = !replica || replica->ready;
    if (std::exchange(healthy, now) != now) grpc->GetHealthCheckService()->SetServingStatus(now);
  }
};

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Engine& engine,
                                                      const ServerOptions& options) {
  LINKREC_RETURN_IF_ERROR(options.access.CheckListen(options.listen));
  LINKREC_RETURN_IF_ERROR(options.access.CheckMetricsListen(options.metrics_listen));
  std::unique_ptr<Server> server(new Server(std::make_unique<Parts>(engine, options)));
  Parts& parts = *server->parts_;
  if (!options.metrics_listen.empty()) {
    LINKREC_ASSIGN_OR_RETURN(
        server->metrics_address_,
        parts.handlers.metrics.Expose(options.metrics_listen, parts.handlers.options.access));
  }

  grpc::EnableDefaultHealthCheckService(true);
  int port = 0;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(options.listen, CredentialsOf(options.access), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  SetLimits(parts.handlers.gate.capacity(), builder);
  builder.RegisterService(&parts.links)
      .RegisterService(&parts.rules)
      .RegisterService(&parts.admin)
      .RegisterService(&parts.models)
      .RegisterService(&parts.reflection);
  parts.grpc = builder.BuildAndStart();
  if (parts.grpc == nullptr) {
    return absl::UnavailableError(
        fmt::format("cannot listen on {}: the port is in use or the address is not this machine's",
                    Quoted(options.listen)));
  }
  for (const std::string& service : ServiceNames())
    parts.grpc->GetHealthCheckService()->SetServingStatus(service, true);
  parts.UpdateHealth();
  parts.health_keeper = Every(std::chrono::milliseconds(100), [&parts] { parts.UpdateHealth(); });
  server->address_ = fmt::format("{}:{}", *HostOf(options.listen), port);
  return server;
}

Server::~Server() {
  if (parts_->grpc == nullptr) return;
  parts_->health_keeper = {};
  parts_->grpc->GetHealthCheckService()->Shutdown();
  parts_->grpc->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace linkrec
