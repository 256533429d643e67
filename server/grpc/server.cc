#include "server/grpc/server.h"

#include "core/base/address.h"
#include "core/base/error.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "server/grpc/reflection.h"
#include "server/grpc/service.h"
#include "server/handlers/api.h"
#include "server/sockets/listener.h"

namespace linkrec {
namespace {

// So many threads may wait for calls. By default gRPC keeps only two, and so starts and ends others
// all the time.
constexpr int kMostIdleThreads = 64;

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
  // The size is checked when a request is parsed. gRPC's own limit would save no memory, because it
  // receives the whole message first.
  builder.SetMaxReceiveMessageSize(-1);
  // A connection that never speaks must not hold its descriptor for gRPC's two minutes.
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, kMostIdleThreads);
  // Beside the threads of the admitted calls, some are needed to refuse the others.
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
  Parts(Engine& served, const ServerOptions& options) : engine(served), api(served, options) {
    for (const Method& method : api.methods()) service.Add(method);
    service.Add(reflection);
  }

  Engine& engine;
  Api api;
  const Method reflection = BindReflection(api.gate());
  GrpcService service;
  std::unique_ptr<grpc::Server> grpc;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor;
  std::unique_ptr<Listener> listener;
  std::optional<bool> healthy;
  std::jthread health_keeper;

  void UpdateHealth() {
    const auto replica = engine.replica_status();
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
        parts.api.metrics().Expose(options.metrics_listen, parts.api.options().access));
  }

  grpc::EnableDefaultHealthCheckService(true);
  LINKREC_ASSIGN_OR_RETURN(parts.listener, Listener::Open(options.listen));
  grpc::ServerBuilder builder;
  parts.acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      CredentialsOf(options.access));
  SetLimits(parts.api.gate().capacity(), builder);
  builder.RegisterService(&parts.service);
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

const Api& Server::api() const { return parts_->api; }

Server::~Server() { Stop(); }

void Server::Stop() {
  if (parts_->grpc == nullptr || parts_->listener == nullptr) return;
  parts_->listener.reset();
  parts_->health_keeper = {};
  parts_->grpc->GetHealthCheckService()->Shutdown();
  parts_->grpc->Shutdown(std::chrono::system_clock::now() + kDrainTime);
}

}  // namespace linkrec
