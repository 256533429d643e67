#pragma once

#include <thread>

#include "core/replication/entry.h"
#include "core/replication/replica_progress.h"
#include "core/replication/snapshots.h"

namespace linkrec {

// The one thread that changes a replica's store. It applies the log's entries in order, each with
// its position in the same commit, and starts over after any fault.
//
// It only goes on while the log has, or had until it was trimmed, the last entry that it applied.
class LogApplier {
 public:
  // All three must outlive it.
  LogApplier(Log& log, Snapshots& snapshots, ReplicaProgress& progress, EngineParts state);

 private:
  void Loop(const std::stop_token& stop);
  // Applies entries until something goes wrong. Returns OK if it should start over at once.
  absl::Status ReadAndApply(const std::stop_token& stop);
  // Ties a store that has never been a replica's to the log.
  absl::Status Join();
  // Checks the log against the store, and returns the log's last position.
  absl::StatusOr<uint64_t> Inspect();
  // Installs a snapshot, to get past an entry that the log no longer has.
  absl::Status SkipToSnapshot();
  absl::Status Apply(const std::vector<Log::Entry>& entries);
  // Decodes the entry, or the object that stands for it.
  absl::StatusOr<LogEntry> Resolve(const Log::Entry& entry);
  // Applies an entry that is no command, in a commit of its own.
  absl::Status ApplyAlone(const LogEntry& entry, const LogMark& mark);
  absl::Status AddModel(const LogEntry& entry, const LogMark& mark, EntryOutcome& outcome);
  // Reports why applying failed, and returns how long to wait before starting over.
  std::chrono::milliseconds NoteFailure(absl::Status fault);
  void Report(const absl::Status& fault);

  LogMark mark() const { return state_.committer.Current()->log; }

  Log& log_;
  Snapshots& snapshots_;
  ReplicaProgress& progress_;
  const EngineParts state_;
  std::optional<absl::Status> reported_;
  std::optional<ReplicaProgress::Clock::time_point> mismatched_since_;
  std::jthread thread_;
};

}  // namespace linkrec
