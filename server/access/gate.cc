#include "server/access/gate.h"

#include "absl/strings/match.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

std::string_view TokenOf(const grpc::ServerContext& context) {
  constexpr absl::string_view kScheme = "Bearer ";
  const auto header = context.client_metadata().find("authorization");
  if (header == context.client_metadata().end()) return "";
  const absl::string_view value(header->second.data(), header->second.size());
  if (!absl::StartsWithIgnoreCase(value, kScheme)) return "";
  return {value.data() + kScheme.size(), value.size() - kScheme.size()};
}

}  // namespace

absl::Status Gate::Run(grpc::ServerContext& context, const Method& method, Parser parse,
                       absl::FunctionRef<absl::Status()> handle) {
  if (options_.access.needs_token && method.role)
    LINKREC_RETURN_IF_ERROR(options_.access.Check(TokenOf(context), *method.role));
  const auto on_no_memory =
      method.lane == Lane::kLong ? OnNoMemory::kThrow : OnNoMemory::kBorrowOrThrow;
  Revision min_revision = 0;
  const auto read = [&]() -> absl::Status {
    LINKREC_ASSIGN_OR_RETURN(min_revision, parse());
    return absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(Attempt("this request", read, on_no_memory));
  if (const auto replica = engine_.replica_status(); replica && !method.while_catching_up) {
    if (!replica->ready) {
      return Error(Reason::kCatchingUp, "this replica has not caught up with its log{}{}",
                   replica->fault.ok() ? "" : ": ", MessageOf(replica->fault));
    }
    // Its revisions may be those of another history.
    if (min_revision > 0 && HasReason(replica->fault, Reason::kLogMismatch)) return replica->fault;
    if (min_revision > engine_.catalog()->revision) {
      LINKREC_ASSIGN_OR_RETURN(const Admission::Ticket waiting,
                               admission_.Enter(Lane::kAwait, [] { return false; }));
      LINKREC_RETURN_IF_ERROR(engine_.sequencer().AwaitRevision(min_revision));
    }
    context.AddTrailingMetadata(kLagTrailer, fmt::format("{:.1f}", replica->lag_seconds));
  }
  LINKREC_ASSIGN_OR_RETURN(const Admission::Ticket ticket,
                           admission_.Enter(method.lane, [&] { return context.IsCancelled(); }));
  if (context.deadline() < std::chrono::system_clock::now()) return absl::CancelledError();
  return Attempt("this call", handle, on_no_memory);
}

grpc::Status Gate::Pass(grpc::ServerContext& context, size_t method, Parser parse,
                        absl::FunctionRef<absl::Status()> handle) {
  const auto start = std::chrono::steady_clock::now();
  absl::Status status = Run(context, kMethods[method], parse, handle);
  if (absl::IsCancelled(status) && context.deadline() < std::chrono::system_clock::now()) {
    status = absl::DeadlineExceededError("the call's deadline has passed");
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  metrics_.CountCall(method, status.code(), time.count());
  if (spdlog::should_log(spdlog::level::debug)) {
    spdlog::debug("{} from {}: {} in {:.3f} ms{}{}", kMethods[method].name, context.peer(),
                  absl::StatusCodeToString(status.code()), 1000 * time.count(),
                  status.ok() ? "" : ": ", MessageOf(status));
  }
  if (status.ok()) return grpc::Status::OK;
  if (const std::string reason = ReasonOf(status); !reason.empty()) {
    context.AddTrailingMetadata(kReasonTrailer, reason);
  }
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

bool Gate::Await(grpc::ServerContext& context, bool receiving, absl::FunctionRef<bool()> transfer) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  const std::chrono::milliseconds limit(std::llround(1000 * options_.stream_timeout_seconds));
  return watchdog_.Limit(receiving ? 10 * limit : limit, transfer, [&] { context.TryCancel(); });
}

}  // namespace linkrec
