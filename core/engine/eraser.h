#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <thread>

#include "core/base/mutex.h"
#include "core/engine/retry_pace.h"
#include "core/engine/sequencer.h"

namespace linkrec {

// Finishes in the background what deletions leave undone. A deletion only changes the graph, and
// notes in the store that an erasure is pending. This takes all such nodes out of a graph's models
// and files at once. It also removes what has expired, such as dismissals that have ended.
//
// What fails is logged and tried again, and what is pending outlasts a crash. Thread-safe.
class Eraser {
 public:
  // Work starts when half of `within` has passed, which leaves the other half for doing it. The
  // sequencer must outlive the eraser. A replica's round also gives `list_key` to the graphs that
  // have none, so that all replicas accept each other's tokens without waiting for a write.
  Eraser(EngineParts state, Sequencer& sequencer, std::chrono::seconds within,
         std::string list_key);

  // Returns once all that has been deleted from that graph, or from any, has left the store's
  // files.
  absl::Status EraseNow(std::optional<GraphKey> graph = std::nullopt);
  // Does the same for the graphs that have been deleted, and those whose erasure is due.
  absl::Status EraseWhatIsDue(const Progress& progress = {});

 private:
  using Selector = absl::FunctionRef<bool(GraphKey, const records::PendingErasure&)>;

  void Tick(const Progress& progress);
  absl::Status EraseChosen(Selector chosen, const Progress& progress);
  absl::Status EraseFromFiles(GraphKey graph, const records::PendingErasure& pending)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status RemoveExpired(const Progress& progress);

  const EngineParts state_;
  Sequencer& sequencer_;
  const std::chrono::seconds delay_;
  const std::string list_key_;

  // This is held while erasing, and is taken before the locks of the shelf.
  Mutex mutex_;
  // These deletions have left a graph's own files, but could not leave its models yet.
  std::map<GraphKey, Revision> half_erased_ ABSL_GUARDED_BY(mutex_);

  // Only the thread uses these two.
  RetryPace pace_;
  RetryPace::Clock::time_point next_round_;

  std::jthread thread_;
};

}  // namespace linkrec
