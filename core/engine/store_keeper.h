#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "core/engine/sequencer.h"
#include "core/storage/backups.h"

namespace linkrec {

// Looks after an open store's files in the background. It resumes writes after a full disk, erases
// what was deleted, looks for damage, and replaces damaged files by what the server has in memory.
// What fails is logged and tried again, and never ends the process. Thread-safe.
class StoreKeeper {
 public:
  // Loads the stored models before it returns. The files are verified at each `verify_interval`.
  StoreKeeper(Replicated state, std::chrono::milliseconds verify_interval);
  // Verifies the files once more, as the copy in memory is about to go. Nothing may write by then.
  ~StoreKeeper();

  // Returns once all that has been deleted has left the disk.
  absl::Status PurgeDeleted();

  // Backs up the store's files, or the copy in memory if those are not sound.
  absl::StatusOr<BackupInfo> BackUp(const Backups& backups, uint32_t kept,
                                    const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  void Tick();
  // Does what is waiting to be done, and returns the first fault that remains.
  absl::Status CatchUp();
  absl::Status Purge(GraphKey graph, Revision revision);
  absl::Status Rebuild();
  // Writes the served graphs and models into an empty store. The models must be held.
  absl::Status CopyFromMemory(Store& empty) const;

  const Replicated state_;
  const std::chrono::milliseconds verify_interval_;

  std::mutex purge_mutex_;
  // The deletions that have left a graph's own files, but not yet its models. Needs purge_mutex_.
  std::map<GraphKey, Revision> half_purged_;

  // Only the thread uses these.
  Clock::time_point next_verify_;
  Clock::time_point next_try_;
  std::chrono::milliseconds pause_{};  // grows while tries fail
  std::string logged_fault_;
  bool logged_damage_ = false;

  std::jthread thread_;
};

}  // namespace linkrec
