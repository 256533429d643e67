#include "core/scorers/ranker/profile_tracker.h"

#include <utility>

namespace linkrec {
namespace {

// A reader follows at most about this many edits.
constexpr uint64_t kMostEditsForReader = 1000;
// This many recent links are kept to spare, so that no reader has to scan the graph for more.
constexpr uint64_t kLeastSpare = 10'000;

}  // namespace

std::shared_ptr<const NodeProfiles> ProfileTracker::Of(const std::shared_ptr<const Graph>& graph) {
  MutexLock lock(mutex_);
  if (&latest_->graph() == graph.get()) return latest_;
  // These copies also make sure that no profiles are freed under the lock.
  const std::shared_ptr<const NodeProfiles> latest = latest_;
  const std::shared_ptr<const NodeProfiles> prepared = prepared_;
  lock.Unlock();

  const bool takes_prepared =
      prepared != nullptr && prepared->DistanceTo(*graph) <= latest->DistanceTo(*graph);
  std::shared_ptr<const NodeProfiles> profiles = takes_prepared ? prepared : latest;
  if (&profiles->graph() != graph.get())
    profiles = std::make_shared<const NodeProfiles>(profiles->Of(graph));

  const MutexLock swapping(mutex_);
  if (latest_ == latest && graph->edit_count() >= latest->graph().edit_count()) latest_ = profiles;
  if (takes_prepared && prepared_ == prepared) {
    latest_ = profiles;
    prepared_ = nullptr;
  }
  return profiles;
}

void ProfileTracker::Prepare(const std::shared_ptr<const Graph>& graph) {
  MutexLock lock(mutex_);
  // What was prepared before has been shown to readers by now.
  std::shared_ptr<const NodeProfiles> old;
  if (prepared_ != nullptr) old = std::exchange(latest_, std::exchange(prepared_, nullptr));
  const std::shared_ptr<const NodeProfiles> latest = latest_;
  lock.Unlock();

  const uint64_t distance = latest->DistanceTo(*graph);
  const Recency* recency = latest->recency();
  const bool runs_low = recency != nullptr && recency->links().spare() < kLeastSpare;
  if (distance <= kMostEditsForReader && !runs_low) return;
  auto prepared = std::make_shared<const NodeProfiles>(
      runs_low ? NodeProfiles(graph, latest->settings()) : latest->Of(graph));
  const MutexLock swapping(mutex_);
  prepared_ = std::move(prepared);
}

}  // namespace linkrec
