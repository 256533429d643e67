#include "server/access/gate.h"

#include <cmath>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/priority.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

// Short calls may borrow from the memory reserve, so that they outlast a long one that is greedy.
OnNoMemory::Action OnNoMemoryIn(Queue queue) {
  return queue == Queue::kLong ? OnNoMemory::kThrow : OnNoMemory::kBorrowOrThrow;
}

bool IsOverdue(const CallContext& call) {
  return call.Deadline() < std::chrono::system_clock::now();
}

}  // namespace

absl::Status Gate::Pass(CallContext& call, const Entry& method, Parser parse,
                        absl::FunctionRef<absl::Status()> handle) {
  const auto start = std::chrono::steady_clock::now();
  absl::Status status = Run(call, method.policy, parse, handle);
  if (absl::IsCancelled(status) && IsOverdue(call)) {
    status = absl::DeadlineExceededError("the call's deadline has passed");
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  metrics_.CountCall(method.metrics_index, status.code(), time.count());
  if (spdlog::should_log(spdlog::level::debug)) {
    spdlog::debug("{} from {}: {} in {:.3f} ms{}{}", method.policy.name, call.Peer(),
                  absl::StatusCodeToString(status.code()), 1000 * time.count(),
                  status.ok() ? "" : ": ", MessageOf(status));
  }
  if (!status.ok() && HasAnyReason(status)) call.AddTrailer(kReasonTrailer, ReasonOf(status));
  return status;
}

absl::Status Gate::Run(CallContext& call, const MethodPolicy& policy, Parser parse,
                       absl::FunctionRef<absl::Status()> handle) {
  if (options_.access.needs_token && policy.role)
    LINKREC_RETURN_IF_ERROR(options_.access.Check(call.Token(), *policy.role));
  Needs needs{policy.queue};
  const auto read = [&]() -> absl::Status {
    LINKREC_ASSIGN_OR_RETURN(needs, parse());
    return absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(Attempt("this request", read, OnNoMemoryIn(policy.queue)));
  if (options_.access.needs_token && needs.role)
    LINKREC_RETURN_IF_ERROR(options_.access.Check(call.Token(), *needs.role));
  if (!policy.while_catching_up) LINKREC_RETURN_IF_ERROR(AwaitReplica(call, needs.min_revision));
  LINKREC_ASSIGN_OR_RETURN(const Admission::Ticket ticket,
                           admission_.Enter(needs.queue, [&] { return call.IsCancelled(); }));
  if (IsOverdue(call)) return absl::CancelledError();
  std::optional<SingleCall> single;
  if (needs.queue == Queue::kList) single.emplace();
  return Attempt("this call", handle, OnNoMemoryIn(needs.queue));
}

absl::Status Gate::AwaitReplica(CallContext& call, Revision min_revision) {
  const auto replica = engine_.replica_status();
  if (!replica) return absl::OkStatus();
  if (!replica->ready) {
    return Error(Reason::kCatchingUp, "this replica has not caught up with its log{}{}",
                 replica->fault.ok() ? "" : ": ", MessageOf(replica->fault));
  }
  // A replica that does not match its log may have given the same revisions to other writes.
  if (min_revision > 0 && HasReason(replica->fault, Reason::kLogMismatch)) return replica->fault;
  if (min_revision > engine_.catalog()->revision) {
    LINKREC_ASSIGN_OR_RETURN(const Admission::Ticket waiting,
                             admission_.Enter(Queue::kRevision, [] { return false; }));
    LINKREC_RETURN_IF_ERROR(engine_.sequencer().AwaitRevision(min_revision));
  }
  call.AddTrailer(kLagTrailer, fmt::format("{:.1f}", replica->lag_seconds));
  return absl::OkStatus();
}

bool Gate::AwaitSend(CallContext& call, absl::FunctionRef<bool()> send) {
  return AwaitTransfer(call, options_.stream_timeout_seconds, send);
}

bool Gate::AwaitReceive(CallContext& call, absl::FunctionRef<bool()> receive) {
  return AwaitTransfer(call, 10 * options_.stream_timeout_seconds, receive);
}

bool Gate::AwaitTransfer(CallContext& call, double seconds, absl::FunctionRef<bool()> transfer) {
  // A transport's own code may not survive a failed allocation.
  const OnNoMemory waiting(OnNoMemory::kWait);
  const std::chrono::milliseconds limit(std::llround(1000 * seconds));
  return watchdog_.Limit(limit, transfer, [&] { call.Cancel(); });
}

}  // namespace linkrec
