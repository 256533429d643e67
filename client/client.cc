// The only file of the client that sees gRPC.

#include "client/client.h"

#include "absl/strings/match.h"
#include "core/base/address.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "grpcpp/grpcpp.h"
#include "linkrec/v1/admin_service.grpc.pb.h"
#include "linkrec/v1/link_service.grpc.pb.h"
#include "linkrec/v1/model_service.grpc.pb.h"
#include "linkrec/v1/rule_service.grpc.pb.h"

namespace linkrec {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kHealthTimeout(5000);

std::shared_ptr<grpc::Channel> OpenChannel(const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  // A proxy that is set for the web must not get the graph.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  auto credentials = grpc::InsecureChannelCredentials();
  if (const auto& tls = options.tls) {
    credentials = grpc::SslCredentials({tls->ca, tls->key, tls->certificate});
    if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  }
  return grpc::CreateCustomChannel(options.address, credentials, arguments);
}

}  // namespace

class Client::Connection {
 public:
  explicit Connection(ClientOptions given)
      : options(std::move(given)),
        channel(OpenChannel(options)),
        links(channel),
        rules(channel),
        admin(channel),
        models(channel) {}

  absl::Status Authorise(grpc::ClientContext& context) const {
    if (options.token.empty()) return absl::OkStatus();
    if (!IsToken(options.token))
      return absl::InvalidArgumentError(
          fmt::format("the token is not {}, without a role in front", kTokenForm));
    if (!options.tls && !options.plaintext_token && !IsLoopback(options.address)) {
      return absl::FailedPreconditionError(fmt::format(
          "the network could read a token sent to {}; give --tls, or --plaintext if it is private",
          Printable(options.address)));
    }
    context.AddMetadata("authorization", "Bearer " + options.token);
    return absl::OkStatus();
  }

  absl::Status StatusOf(const grpc::ClientContext& context, const grpc::Status& status) const {
    if (status.ok()) return absl::OkStatus();
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    const auto& trailers = context.GetServerTrailingMetadata();
    if (const auto reason = trailers.find(kReasonTrailer); reason != trailers.end()) {
      return WithReason({code, status.error_message()},
                        {reason->second.data(), reason->second.size()});
    }
    if (code == absl::StatusCode::kUnavailable || code == absl::StatusCode::kDeadlineExceeded) {
      return {code, fmt::format("no answer from linkrecd at {}; is it running, {} TLS? ({})",
                                Printable(options.address), options.tls ? "with" : "without",
                                status.error_message())};
    }
    if (code == absl::StatusCode::kCancelled &&
        absl::StartsWithIgnoreCase(status.error_message(), "cancelled")) {
      return absl::CancelledError(
          "the server ended the call: it is stopping, or the stream stood still for too long");
    }
    return {code, status.error_message()};
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(Stub& stub,
                                grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                             Response*),
                                const Request& request) const {
    grpc::ClientContext context;
    LINKREC_RETURN_IF_ERROR(Authorise(context));
    if (options.timeout.count() > 0)
      context.set_deadline(std::chrono::system_clock::now() + options.timeout);
    Response response;
    LINKREC_RETURN_IF_ERROR(StatusOf(context, (stub.*method)(&context, request, &response)));
    return response;
  }

  template <typename Stub, typename Request, typename Message>
  absl::Status Stream(Stub& stub,
                      std::unique_ptr<grpc::ClientReader<Message>> (Stub::*method)(
                          grpc::ClientContext*, const Request&),
                      const Request& request, Consumer<Message> consume) const {
    grpc::ClientContext context;
    LINKREC_RETURN_IF_ERROR(Authorise(context));
    const auto stream = (stub.*method)(&context, request);
    absl::Status consumed;
    for (Message message; consumed.ok() && stream->Read(&message);) consumed = consume(message);
    if (!consumed.ok()) context.TryCancel();
    consumed.Update(StatusOf(context, stream->Finish()));
    return consumed;
  }

  const ClientOptions options;
  const std::shared_ptr<grpc::Channel> channel;
  v1::LinkService::Stub links;
  v1::RuleService::Stub rules;
  v1::AdminService::Stub admin;
  v1::ModelService::Stub models;
};

Client::Client(ClientOptions options)
    : connection_(std::make_unique<Connection>(std::move(options))) {}

const ClientOptions& Client::options() const { return connection_->options; }

Client::~Client() = default;

absl::Status Client::Health(milliseconds patience) const {
  grpc::ClientContext context;
  context.set_wait_for_ready(patience.count() > 0);
  context.set_deadline(std::chrono::system_clock::now() +
                       (patience.count() > 0 ? patience : kHealthTimeout));
  grpc::health::v1::HealthCheckResponse response;
  LINKREC_RETURN_IF_ERROR(connection_->StatusOf(
      context,
      grpc::health::v1::Health::Stub(connection_->channel).Check(&context, {}, &response)));
  if (response.status() == grpc::health::v1::HealthCheckResponse::SERVING) return absl::OkStatus();
  return absl::UnavailableError("the server is shutting down");
}

#define LINKREC_UNARY(stub, Method)                                                               \
  absl::StatusOr<v1::Method##Response> Client::Method(const v1::Method##Request& request) const { \
    return connection_->Call(connection_->stub, &decltype(connection_->stub)::Method, request);   \
  }

#define LINKREC_STREAMING(stub, Method)                                                          \
  absl::Status Client::Method(const v1::Method##Request& request,                                \
                              Consumer<v1::Method##Response> consume) const {                    \
    return connection_->Stream(connection_->stub, &decltype(connection_->stub)::Method, request, \
                               consume);                                                         \
  }

LINKREC_UNARY(links, Recommend)
LINKREC_UNARY(links, BatchRecommend)
LINKREC_UNARY(links, Predict)
LINKREC_UNARY(links, WriteLinks)
LINKREC_UNARY(links, GetNode)
LINKREC_UNARY(links, ListLinks)
LINKREC_UNARY(links, FindSimilar)
LINKREC_UNARY(rules, WriteRules)
LINKREC_UNARY(rules, ListRules)
LINKREC_UNARY(rules, DeleteNodes)
LINKREC_UNARY(admin, CreateGraph)
LINKREC_UNARY(admin, ListGraphs)
LINKREC_UNARY(admin, DeleteGraph)
LINKREC_UNARY(admin, GetStats)
LINKREC_UNARY(admin, DescribeGraph)
LINKREC_UNARY(admin, SampleNodes)
LINKREC_UNARY(admin, CreateBackup)
LINKREC_UNARY(admin, ListBackups)
LINKREC_STREAMING(admin, ExportLinks)
LINKREC_STREAMING(models, Train)
LINKREC_STREAMING(models, Evaluate)
LINKREC_STREAMING(models, WatchJob)
LINKREC_UNARY(models, CancelJob)
LINKREC_UNARY(models, ListJobs)
LINKREC_UNARY(models, ListModels)
LINKREC_UNARY(models, UseModel)

absl::StatusOr<v1::ImportLinksResponse> Client::ImportLinks(
    absl::FunctionRef<absl::Status(v1::ImportLinksRequest&)> fill) const {
  grpc::ClientContext context;
  LINKREC_RETURN_IF_ERROR(connection_->Authorise(context));
  v1::ImportLinksResponse response;
  const auto stream = connection_->admin.ImportLinks(&context, &response);
  v1::ImportLinksRequest message;
  absl::Status status;
  do {
    message.Clear();
    status = fill(message);
  } while (status.ok() && stream->Write(message) && !message.commit());
  if (status.ok()) {
    stream->WritesDone();
  } else {
    context.TryCancel();
  }
  status.Update(connection_->StatusOf(context, stream->Finish()));
  if (!status.ok()) return status;
  return response;
}

}  // namespace linkrec
