#include "core/replication/replica_progress.h"

#include <algorithm>
#include <ctime>

#include "core/base/error.h"

namespace linkrec {
namespace {

using std::chrono::seconds;

constexpr size_t kMostCheckpoints = 4;
constexpr seconds kCheckpointLife(60);
constexpr seconds kFaultPatience(3);
constexpr seconds kRevisionPatience(5);
// Within this of the log's end, a replica counts as caught up.
constexpr seconds kFresh(2);

}  // namespace

ReplicaProgress::ReplicaProgress(const Committer& committer)
    : committer_(committer),
      applied_(committer.Current()->log.position),
      fault_(Error(Reason::kCatchingUp, "this replica has not reached its log yet")),
      fault_since_(Clock::now()),
      behind_(committer.Current()->log.identity.empty()) {
  const Time applied_at = committer.Current()->log.time;
  fresh_at_ = Clock::now() -
              seconds(applied_at == 0 ? 0 : std::max<Time>(std::time(nullptr) - applied_at, 0));
}

void ReplicaProgress::ReadCommittersMark() {
  applied_ = committer_.Current()->log.position;
  for (; !ends_.empty() && ends_.begin()->first <= applied_; ends_.erase(ends_.begin())) {
    fresh_at_ = std::max(fresh_at_, ends_.begin()->second);
    if (Clock::now() - fresh_at_ <= kFresh) caught_up_ = true;
  }
  ServeIfFit();
  changed_.SignalAll();
}

void ReplicaProgress::ServeIfFit() {
  if (!caught_up_ || !fault_.ok()) return;
  ready_ = true;
  behind_ = false;
}

void ReplicaProgress::NoteApplied(std::vector<EntryOutcome> outcomes) {
  const MutexLock lock(mutex_);
  ReadCommittersMark();
  uint64_t position = applied_ - outcomes.size();
  const auto now = Clock::now();
  for (EntryOutcome& outcome : outcomes) {
    positions_[outcome.id] = {++position, now};
    outcomes_.emplace_hint(outcomes_.end(), position, std::move(outcome));
  }
  for (; outcomes_.size() > kRetryWrites; outcomes_.erase(outcomes_.begin())) {
    const auto& [oldest, outcome] = *outcomes_.begin();
    const auto found = positions_.find(outcome.id);
    if (found != positions_.end() && found->second.first == oldest) positions_.erase(found);
  }
}

std::optional<uint64_t> ReplicaProgress::RecentPositionOf(const std::string& id) const {
  const MutexLock lock(mutex_);
  const auto found = positions_.find(id);
  if (found == positions_.end() || Clock::now() - found->second.second > seconds(kRetrySeconds))
    return std::nullopt;
  return found->second.first;
}

void ReplicaProgress::KeepCheckpoint(Contents checkpoint) {
  const MutexLock lock(mutex_);
  const uint64_t position = checkpoint.checkpoint;
  checkpoints_[position] = {Clock::now(), std::move(checkpoint)};
  if (checkpoints_.size() > kMostCheckpoints) checkpoints_.erase(checkpoints_.begin());
}

void ReplicaProgress::NoteEndOfLog(uint64_t last, Clock::time_point time) {
  const MutexLock lock(mutex_);
  ends_[last] = time;
  std::erase_if(checkpoints_,
                [&](const auto& kept) { return time - kept.second.first > kCheckpointLife; });
  ReadCommittersMark();
}

void ReplicaProgress::SetFault(absl::Status fault) {
  const MutexLock lock(mutex_);
  if (fault_.ok()) fault_since_ = Clock::now();
  fault_ = std::move(fault);
  // A replica that cannot reach its log serves what it has, and its replies say how old that is.
  if (!fault_.ok() && !behind_ && !HasReason(fault_, Reason::kCatchingUp)) ready_ = true;
  ServeIfFit();
  changed_.SignalAll();
}

void ReplicaProgress::NoteFallenBehind() {
  const MutexLock lock(mutex_);
  behind_ = true;
  caught_up_ = false;
  ++skips_;
  ready_ = false;
}

ReplicaStatus ReplicaProgress::status() const {
  const MutexLock lock(mutex_);
  return {ready_, ends_.empty() ? 0 : ends_.rbegin()->first - applied_,
          std::chrono::duration<double>(Clock::now() - fresh_at_).count(), fault_};
}

absl::Status ReplicaProgress::AwaitPosition(uint64_t position) const {
  const MutexLock lock(mutex_);
  while (applied_ < position) {
    if (!fault_.ok() && Clock::now() - fault_since_ > kFaultPatience) return fault_;
    const auto waiting_since = Clock::now();
    while (applied_ < position && changed_.WaitUntil(mutex_, waiting_since + kFaultPatience)) {
    }
    // If the whole log has been applied since, it has lost the entry.
    if (applied_ < position && fresh_at_ > waiting_since + kFresh) {
      return Error(Reason::kLogUnavailable, "the log does not reach position {}", position);
    }
  }
  return absl::OkStatus();
}

uint64_t ReplicaProgress::skips() const {
  const MutexLock lock(mutex_);
  return skips_;
}

absl::Status ReplicaProgress::AwaitEachEntry(uint64_t last, uint64_t earlier_skips) const {
  LINKREC_RETURN_IF_ERROR(AwaitPosition(last));
  if (skips() == earlier_skips) return absl::OkStatus();
  return Error(Reason::kCatchingUp,
               "this replica had fallen behind its log, and did not send the write; send it again");
}

absl::StatusOr<EntryOutcome> ReplicaProgress::AwaitOutcome(uint64_t position,
                                                           const std::string& id) const {
  LINKREC_RETURN_IF_ERROR(AwaitPosition(position));
  const MutexLock lock(mutex_);
  const auto found = outcomes_.find(position);
  if (found == outcomes_.end()) {
    return Error(
        Reason::kCatchingUp,
        "the write is in the log, but this replica no longer knows its result; ask another");
  }
  if (found->second.id != id)
    return Error(Reason::kLogUnavailable, "the log acknowledged the write, and then lost it");
  LINKREC_RETURN_IF_ERROR(found->second.status);
  return found->second;
}

absl::StatusOr<Contents> ReplicaProgress::AwaitCheckpoint(uint64_t position) const {
  LINKREC_RETURN_IF_ERROR(AwaitPosition(position));
  const MutexLock lock(mutex_);
  const auto found = checkpoints_.find(position);
  if (found != checkpoints_.end()) return found->second.second;
  return Error(Reason::kInvalidField, "checkpoint: this replica does not have it, or no longer");
}

absl::Status ReplicaProgress::AwaitRevision(Revision revision) const {
  const MutexLock lock(mutex_);
  const auto asked = Clock::now();
  const auto reached = [&] { return committer_.Current()->revision >= revision; };
  const auto deadline = asked + (fault_.ok() ? kRevisionPatience : seconds(1));
  while (!reached() && changed_.WaitUntil(mutex_, deadline)) {
  }
  if (reached() || fresh_at_ > asked + kFresh) return absl::OkStatus();
  return Error(Reason::kCatchingUp, "min_revision: is {}, and this replica has only reached {}",
               revision, committer_.Current()->revision);
}

}  // namespace linkrec
