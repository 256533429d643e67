#pragma once

#include <memory>

#include "core/base/mutex.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

// Hands out the profiles of whichever state of a changing graph it is asked about. It remembers the
// latest, so the first to ask about a state pays for the edits since then, and others pay nothing.
// It is thread-safe, and no call waits for another's work.
class ProfileTracker {
 public:
  explicit ProfileTracker(NodeProfiles first)
      : latest_(std::make_shared<const NodeProfiles>(std::move(first))) {}

  std::shared_ptr<const NodeProfiles> Of(const std::shared_ptr<const Graph>& graph);

  // Does the work now if it would be too slow for a request. The writer calls this before it shows
  // the graph to readers, who meanwhile go on with the state before.
  void Prepare(const std::shared_ptr<const Graph>& graph);

 private:
  // This is only held to read or swap the pointers.
  Mutex mutex_;
  std::shared_ptr<const NodeProfiles> latest_ ABSL_GUARDED_BY(mutex_);
  // These are the profiles that Prepare has made, until a reader asks for them or later ones.
  std::shared_ptr<const NodeProfiles> prepared_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace linkrec
