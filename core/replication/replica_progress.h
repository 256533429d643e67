#pragma once

#include <chrono>
#include <map>
#include <unordered_map>

#include "core/base/mutex.h"
#include "core/engine/sequencer.h"

namespace linkrec {

// What came of one entry of the log. It is the same on every replica.
struct EntryOutcome {
  std::string id;
  absl::Status status;
  WriteResult write;
  uint64_t model_version = 0;
};

// How far a replica has got in its log, and what came of the latest entries. The thread that
// applies the log reports here, and the threads that answer calls ask or wait. Thread-safe.
class ReplicaProgress {
 public:
  using Clock = std::chrono::steady_clock;

  // Starts from the committer's mark. The committer must outlive it.
  explicit ReplicaProgress(const Committer& committer);

  // The next five are for the thread that applies the log.

  // The outcomes are those of the entries up to the committer's mark.
  void NoteApplied(std::vector<EntryOutcome> outcomes);
  void KeepCheckpoint(Contents checkpoint);
  // Notes that at `time` the log ended at the position `last`.
  void NoteEndOfLog(uint64_t last, Clock::time_point time);
  void SetFault(absl::Status fault);
  // Notes that the replica must skip to a snapshot. It does not serve until it has caught up.
  void NoteFallenBehind();

  ReplicaStatus status() const;

  // Returns the position of the entry with that id, if this replica has applied it in the last two
  // minutes.
  std::optional<uint64_t> RecentPositionOf(const std::string& id) const;

  // Returns how often the replica has skipped entries for a snapshot.
  uint64_t skips() const;
  // Returns once the replica has applied the log up to `last`, and fails if it has skipped entries
  // since skips() was `earlier_skips`.
  absl::Status AwaitEachEntry(uint64_t last, uint64_t earlier_skips) const;

  // These wait until the entry is applied, or applying the log has failed for a few seconds.
  absl::Status AwaitPosition(uint64_t position) const;
  absl::StatusOr<EntryOutcome> AwaitOutcome(uint64_t position, const std::string& id) const;
  absl::StatusOr<Contents> AwaitCheckpoint(uint64_t position) const;

  // See Sequencer.
  absl::Status AwaitRevision(Revision revision) const;

 private:
  void ReadCommittersMark() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // A replica that has caught up starts to serve only once it takes writes too.
  void ServeIfFit() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Committer& committer_;

  // While this is held, only the committer's lock on its current catalog is taken.
  mutable Mutex mutex_;
  mutable CondVar changed_;
  uint64_t applied_ ABSL_GUARDED_BY(mutex_);
  // The latest outcomes, by position.
  std::map<uint64_t, EntryOutcome> outcomes_ ABSL_GUARDED_BY(mutex_);
  // The positions of those, and when they were applied, by id.
  std::unordered_map<std::string, std::pair<uint64_t, Clock::time_point>> positions_
      ABSL_GUARDED_BY(mutex_);
  std::map<uint64_t, std::pair<Clock::time_point, Contents>> checkpoints_ ABSL_GUARDED_BY(mutex_);
  // The positions beyond applied_ at which the log was seen to end, and when.
  std::map<uint64_t, Clock::time_point> ends_ ABSL_GUARDED_BY(mutex_);
  // The replica has applied all that the log held at this time.
  Clock::time_point fresh_at_ ABSL_GUARDED_BY(mutex_);
  absl::Status fault_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point fault_since_ ABSL_GUARDED_BY(mutex_);
  uint64_t skips_ ABSL_GUARDED_BY(mutex_) = 0;
  // It has been near the log's end since it started, or last skipped.
  bool caught_up_ ABSL_GUARDED_BY(mutex_) = false;
  bool ready_ ABSL_GUARDED_BY(mutex_) = false;
  // Its store is empty or too old to be served even while the log is out of reach.
  bool behind_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec
