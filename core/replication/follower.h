#pragma once

#include <thread>

#include "core/replication/change.h"
#include "core/replication/snapshots.h"
#include "core/replication/standing.h"

namespace linkrec {

// The one thread that changes a replica's store. It applies the log's entries in order, each with
// its position in the same commit, and starts over after any fault.
//
// It only goes on while the log has, or had until it was trimmed, the last entry that it applied.
class Follower {
 public:
  // All three must outlive it.
  Follower(Log& log, Snapshots& snapshots, Standing& standing, Replicated state);

 private:
  void Loop(const std::stop_token& stop);
  // Returns OK if it should start over at once.
  absl::Status Follow(const std::stop_token& stop);
  absl::Status Join();
  // Checks the log against the store, and returns its last position.
  absl::StatusOr<uint64_t> Inspect();
  absl::Status Leap();
  absl::Status Apply(const std::vector<Log::Entry>& entries);
  absl::StatusOr<Change> Resolve(const Log::Entry& entry);
  absl::Status ApplyAlone(const Change& change, const LogMark& mark);
  // Reports why following failed, and returns how long to wait before starting over.
  std::chrono::milliseconds NoteFailure(absl::Status fault);
  void Report(const absl::Status& fault);

  LogMark mark() const { return state_.committer.Current()->log; }

  Log& log_;
  Snapshots& snapshots_;
  Standing& standing_;
  const Replicated state_;
  std::optional<absl::Status> reported_;
  std::optional<Standing::Clock::time_point> mismatched_since_;
  std::jthread thread_;
};

}  // namespace linkrec
