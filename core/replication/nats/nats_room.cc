#include "core/replication/nats/nats_room.h"

#include "core/base/error.h"

namespace linkrec {
namespace {

constexpr uint64_t kLeastReserve = 512 << 10;
// So many replicas can use up their allowances at once.
constexpr uint64_t kAllowancesInReserve = 8;
// This allows for a message's subject, its header and NATS's own fields.
constexpr uint64_t kMessageOverhead = 256;
constexpr std::chrono::seconds kLimitLife(10);

}  // namespace

absl::StatusOr<uint64_t> NatsRoom::Measure(uint64_t bytes) {
  LINKREC_ASSIGN_OR_RETURN(const JetStream::Stream log, jetstream_.Describe(log_));
  LINKREC_ASSIGN_OR_RETURN(const JetStream::Stream objects, jetstream_.Describe(objects_));
  const uint64_t used = log.bytes + objects.bytes;
  const uint64_t reserve = kLeastReserve + (used + bytes) / 8;
  const uint64_t needed = used + bytes + reserve;
  if ((needed <= known_to_fit_ && Clock::now() < known_until_) || log.subjects.empty())
    return reserve;
  // There is usually far more room than needed, and then the larger answer lasts for a while.
  for (const uint64_t asked : {4 * needed, needed}) {
    LINKREC_ASSIGN_OR_RETURN(const bool fits,
                             jetstream_.CouldReserve(asked, values_, log.subjects[0]));
    if (!fits) continue;
    known_to_fit_ = asked;
    known_until_ = Clock::now() + kLimitLife;
    return reserve;
  }
  known_to_fit_ = 0;
  return Error(Reason::kDiskFull,
               "NATS has no room for this, which with the log and a reserve needs {} MB; raise "
               "max_file_store on all its servers, or the account's limit, and try again",
               (needed >> 20) + 1);
}

absl::Status NatsRoom::Check(uint64_t bytes) {
  const MutexLock lock(mutex_);
  absl::Status status = Measure(bytes).status();
  return absl::IsResourceExhausted(status) ? status : absl::OkStatus();
}

absl::Status NatsRoom::Take(uint64_t bytes) {
  bytes += kMessageOverhead;
  const MutexLock lock(mutex_);
  if (bytes <= allowance_) {
    allowance_ -= bytes;
    return absl::OkStatus();
  }
  const absl::StatusOr<uint64_t> reserve = Measure(bytes);
  if (absl::IsResourceExhausted(reserve.status())) return reserve.status();
  allowance_ = reserve.value_or(kLeastReserve) / kAllowancesInReserve;
  return absl::OkStatus();
}

}  // namespace linkrec
