#pragma once

#include <chrono>
#include <thread>

#include "core/engine/retry_pace.h"
#include "core/engine/sequencer.h"
#include "core/storage/backups.h"

namespace linkrec {

// Looks after an open store's files in the background. It resumes writes after a full disk,
// looks for damage, and replaces damaged files by what the server has in memory.
// What fails is logged and tried again, and never ends the process. Thread-safe.
class StoreKeeper {
 public:
  // Loads the stored models before it returns. The files are verified at each `verify_interval`.
  StoreKeeper(EngineParts state, std::chrono::milliseconds verify_interval);
  // Verifies the files once more, as the copy in memory is about to go. Nothing may write by then.
  ~StoreKeeper();

  // Backs up the store's files, or the copy in memory if those are not sound.
  absl::StatusOr<BackupInfo> BackUp(const Backups& backups, uint32_t kept,
                                    const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  void Tick();
  // Does what is waiting to be done, and returns the first fault that remains.
  absl::Status Repair();
  absl::Status Rebuild();
  // Writes the served graphs and models into an empty store.
  absl::Status CopyFromMemory(Store& empty) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(state_.shelf.change_mutex());

  const EngineParts state_;
  const std::chrono::milliseconds verify_interval_;

  // Only the thread uses these.
  Clock::time_point next_verify_;
  RetryPace pace_;
  bool logged_damage_ = false;

  std::jthread thread_;
};

}  // namespace linkrec
