#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/engine/sequencer.h"

namespace linkrec {

// What came of one entry of the log. It is the same on every replica.
struct EntryOutcome {
  std::string id;
  absl::Status status;
  WriteResult write;
  uint64_t model_version = 0;
};

// Where a replica stands in its log. Its follower says so, and its callers ask or wait.
// Thread-safe.
class Standing {
 public:
  using Clock = std::chrono::steady_clock;

  // Starts from the committer's mark. The committer must outlive it.
  explicit Standing(const Committer& committer);

  // For the follower. The outcomes are those of the entries up to the committer's mark.
  void Applied(std::vector<EntryOutcome> outcomes);
  void Keep(Contents checkpoint);
  // At `time`, the log ended at that position.
  void Saw(uint64_t last, Clock::time_point time);
  void SetFault(absl::Status fault);
  // The replica is too far behind to serve, until it has caught up.
  void FellBehind();

  ReplicaStatus status() const;

  // Of the entry with that id, if this replica has applied it in the last two minutes.
  std::optional<uint64_t> RecentPositionOf(const std::string& id) const;

  // Returns once the replica has applied the log up to `last`, and fails if it has skipped entries
  // for a snapshot since `earlier_leaps` was its count of those.
  absl::Status AwaitEachEntry(uint64_t last, uint64_t earlier_leaps) const;
  uint64_t leaps() const;

  // These wait until the entry is applied, or following has failed for a few seconds.
  absl::Status AwaitPosition(uint64_t position) const;
  absl::StatusOr<EntryOutcome> AwaitOutcome(uint64_t position, const std::string& id) const;
  absl::StatusOr<Contents> AwaitCheckpoint(uint64_t position) const;

  // See Sequencer.
  absl::Status AwaitRevision(Revision revision) const;

 private:
  void NoteProgress();
  // A replica that has caught up starts to serve only once it takes writes too.
  void ServeIfFit();

  const Committer& committer_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  uint64_t applied_;
  std::map<uint64_t, EntryOutcome> outcomes_;  // the latest, by position
  // The positions of those, and when they were applied, by id.
  std::unordered_map<std::string, std::pair<uint64_t, Clock::time_point>> positions_;
  std::map<uint64_t, std::pair<Clock::time_point, Contents>> checkpoints_;
  std::map<uint64_t, Clock::time_point> ends_;  // where the log was seen to end, beyond applied_
  Clock::time_point fresh_at_;
  absl::Status fault_;
  Clock::time_point fault_since_;
  uint64_t leaps_ = 0;
  bool caught_up_ = false;
  bool ready_ = false;
  bool behind_;
};

}  // namespace linkrec
