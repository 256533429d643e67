#include "client/connection.h"

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "grpcpp/create_channel.h"

namespace linkrec {
namespace {

std::shared_ptr<grpc::Channel> OpenChannel(const ClientOptions& options) {
  grpc::ChannelArguments arguments;
  // A proxy that is set for the web must not get the graph.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  if (options.notices_silence) {
    // gRPC also uses this as the time limit for connecting.
    arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 2000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 2000);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 3000);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  }
  auto credentials = grpc::InsecureChannelCredentials();
  if (const auto& tls = options.tls) {
    credentials = grpc::SslCredentials({tls->ca, tls->key, tls->certificate});
    if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  }
  return grpc::CreateCustomChannel(options.address, credentials, arguments);
}

absl::StatusCode CodeOf(const grpc::Status& status) {
  switch (status.error_code()) {
    case grpc::OK:
      return absl::StatusCode::kOk;
    case grpc::CANCELLED:
      return absl::StatusCode::kCancelled;
    case grpc::INVALID_ARGUMENT:
      return absl::StatusCode::kInvalidArgument;
    case grpc::DEADLINE_EXCEEDED:
      return absl::StatusCode::kDeadlineExceeded;
    case grpc::NOT_FOUND:
      return absl::StatusCode::kNotFound;
    case grpc::ALREADY_EXISTS:
      return absl::StatusCode::kAlreadyExists;
    case grpc::PERMISSION_DENIED:
      return absl::StatusCode::kPermissionDenied;
    case grpc::RESOURCE_EXHAUSTED:
      return absl::StatusCode::kResourceExhausted;
    case grpc::FAILED_PRECONDITION:
      return absl::StatusCode::kFailedPrecondition;
    case grpc::ABORTED:
      return absl::StatusCode::kAborted;
    case grpc::OUT_OF_RANGE:
      return absl::StatusCode::kOutOfRange;
    case grpc::UNIMPLEMENTED:
      return absl::StatusCode::kUnimplemented;
    case grpc::INTERNAL:
      return absl::StatusCode::kInternal;
    case grpc::UNAVAILABLE:
      return absl::StatusCode::kUnavailable;
    case grpc::DATA_LOSS:
      return absl::StatusCode::kDataLoss;
    case grpc::UNAUTHENTICATED:
      return absl::StatusCode::kUnauthenticated;
    default:
      return absl::StatusCode::kUnknown;
  }
}

}  // namespace

Connection::Connection(ClientOptions given)
    : options(std::move(given)), channel(OpenChannel(options)) {}

absl::Status Connection::Authorise(grpc::ClientContext& context) const {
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

absl::Status Connection::StatusOf(const grpc::ClientContext& context, const grpc::Status& status) {
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto lag = trailers.find(kLagTrailer); lag != trailers.end()) {
    double seconds = 0;
    if (absl::SimpleAtod({lag->second.data(), lag->second.size()}, &seconds)) lag_seconds = seconds;
  }
  if (status.ok()) return absl::OkStatus();
  const absl::StatusCode code = CodeOf(status);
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
  if (code == absl::StatusCode::kUnimplemented && status.error_message().empty()) {
    return {code, fmt::format("linkrecd at {} does not know this call; it may be an older version",
                              Printable(options.address))};
  }
  return {code, status.error_message()};
}

absl::Status Connection::Health(std::chrono::milliseconds timeout, bool keep_trying) {
  grpc::ClientContext context;
  context.set_wait_for_ready(keep_trying);
  context.set_deadline(std::chrono::system_clock::now() + timeout);
  grpc::health::v1::HealthCheckResponse response;
  LINKREC_RETURN_IF_ERROR(
      StatusOf(context, grpc::health::v1::Health::Stub(channel).Check(&context, {}, &response)));
  if (response.status() == grpc::health::v1::HealthCheckResponse::SERVING) return absl::OkStatus();
  return absl::UnavailableError(fmt::format(
      "linkrecd at {} is catching up with its log, or stopping", Printable(options.address)));
}

PingReader::PingReader(const Connection& connection) {
  if (!connection.options.notices_silence) return;
  thread_ = std::jthread([this] {
    void* tag = nullptr;
    bool ok = false;
    queue_.Next(&tag, &ok);
  });
}

}  // namespace linkrec
