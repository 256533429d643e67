#include "server/grpc/server.h"

#include "core/base/address.h"
#include "core/base/error.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/gated_service.h"
#include "server/grpc/listener.h"
#include "server/grpc/reflection.h"
#include "server/handlers/admin_handlers.h"
#include "server/handlers/backup_handlers.h"
#include "server/handlers/link_handlers.h"
#include "server/handlers/model_handlers.h"
#include "server/handlers/query_handlers.h"
#include "server/handlers/replica_handlers.h"
#include "server/handlers/rule_handlers.h"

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

auto AbandonedIn(ServerContext& context) {
  return [&context] { return context.IsCancelled(); };
}

// Adds a unary method with the handler of the same name; further arguments go to the handler.
#define LINKREC_UNARY(group, Method, ...)                                                 \
  service.AddUnary<v1::Method##Request, v1::Method##Response>(                            \
      IndexOfMethod(#Method),                                                             \
      [&]([[maybe_unused]] ServerContext& context, const auto& request, auto& response) { \
        return handlers.group.Method(request, response __VA_OPT__(, ) __VA_ARGS__);       \
      })

// The same for a method that streams its responses.
#define LINKREC_STREAMING(group, Method)                         \
  service.AddSending<v1::Method##Request, v1::Method##Response>( \
      IndexOfMethod(#Method),                                    \
      [&](const auto& request, const auto& send) { return handlers.group.Method(request, send); })

void AddLinkMethods(Handlers& handlers, GatedService& service) {
  LINKREC_UNARY(queries, Recommend);
  LINKREC_UNARY(queries, BatchRecommend, AbandonedIn(context));
  LINKREC_UNARY(queries, FindSimilar);
  LINKREC_UNARY(queries, Predict, AbandonedIn(context));
  LINKREC_UNARY(links, WriteLinks);
  LINKREC_UNARY(links, GetNode);
  LINKREC_UNARY(links, ListLinks);
}

void AddRuleMethods(Handlers& handlers, GatedService& service) {
  LINKREC_UNARY(rules, WriteRules);
  LINKREC_UNARY(rules, ListRules);
  LINKREC_UNARY(rules, DeleteNodes);
}

void AddAdminMethods(Handlers& handlers, GatedService& service) {
  LINKREC_UNARY(admin, CreateGraph);
  LINKREC_UNARY(admin, ListGraphs);
  LINKREC_UNARY(admin, DeleteGraph);
  LINKREC_UNARY(admin, GetStats);
  LINKREC_UNARY(admin, DescribeGraph, AbandonedIn(context));
  LINKREC_UNARY(admin, SampleNodes);
  LINKREC_STREAMING(admin, ExportLinks);
  LINKREC_UNARY(backups, CreateBackup, AbandonedIn(context));
  LINKREC_UNARY(backups, ListBackups);
  LINKREC_UNARY(replicas, GetReplica);
  LINKREC_UNARY(replicas, GetDigest, AbandonedIn(context));
  service.AddReceiving<v1::ImportLinksResponse>(
      IndexOfMethod("ImportLinks"), [&](const auto& receive, auto& response) {
        return handlers.admin.ImportLinks(receive, response);
      });
  service.AddUnary<v1::PingRequest, v1::PingResponse>(
      IndexOfMethod("Ping"), [](ServerContext&, const auto&, auto&) { return absl::OkStatus(); });
}

void AddModelMethods(Handlers& handlers, GatedService& service) {
  LINKREC_STREAMING(models, Train);
  LINKREC_STREAMING(models, Evaluate);
  LINKREC_STREAMING(models, WatchJob);
  LINKREC_UNARY(models, CancelJob);
  LINKREC_UNARY(models, ListJobs);
  LINKREC_UNARY(models, ListModels);
  LINKREC_UNARY(models, UseModel);
}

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
  // ParseRequest has the limit. gRPC would receive all of a message before it looked at its own.
  builder.SetMaxReceiveMessageSize(-1);
  // A connection that never speaks must not hold its descriptor for gRPC's two minutes.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000);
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
  Parts(Engine& engine, const ServerOptions& options) : handlers(engine, options) {
    AddLinkMethods(handlers, links);
    AddRuleMethods(handlers, rules);
    AddAdminMethods(handlers, admin);
    AddModelMethods(handlers, models);
    reflection.AddBidirectional<reflection::ServerReflectionResponse>(
        IndexOfMethod("ServerReflectionInfo"), Reflect);
  }

  Handlers handlers;
  GatedService links{"linkrec.v1.LinkService", handlers.gate};
  GatedService rules{"linkrec.v1.RuleService", handlers.gate};
  GatedService admin{"linkrec.v1.AdminService", handlers.gate};
  GatedService models{"linkrec.v1.ModelService", handlers.gate};
  GatedService reflection{"grpc.reflection.v1alpha.ServerReflection", handlers.gate};
  std::unique_ptr<grpc::Server> grpc;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<Listener> listener;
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
  LINKREC_ASSIGN_OR_RETURN(parts.listener, Listener::Open(options.listen));
  grpc::ServerBuilder builder;
  parts.acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      CredentialsOf(options.access));
  SetLimits(parts.handlers.gate.capacity(), builder);
  builder.RegisterService(&parts.links)
      .RegisterService(&parts.rules)
      .RegisterService(&parts.admin)
      .RegisterService(&parts.models)
      .RegisterService(&parts.reflection);
  parts.grpc = builder.BuildAndStart();
  if (parts.grpc == nullptr)
    return absl::UnavailableError("gRPC did not start; see the lines above");
  for (const std::string& service : ServiceNames())
    parts.grpc->GetHealthCheckService()->SetServingStatus(service, true);
  parts.UpdateHealth();
  parts.health_keeper = Every(std::chrono::milliseconds(100), [&parts] { parts.UpdateHealth(); });
  parts.listener->Start([&parts](int listening_socket, int connection) {
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters accepted;
    accepted.listener_fd = listening_socket;
    accepted.fd = connection;
    parts.acceptor->HandleNewConnection(&accepted);
  });
  server->address_ = fmt::format("{}:{}", *HostOf(options.listen), parts.listener->port());
  return server;
}

Server::~Server() {
  if (parts_->grpc == nullptr) return;
  parts_->listener.reset();
  parts_->health_keeper = {};
  parts_->grpc->GetHealthCheckService()->Shutdown();
  parts_->grpc->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace linkrec
