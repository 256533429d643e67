#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/evaluation/splits.h"

namespace linkrec {

// Adds links to a graph in the order of their times, in small steps, so that a scorer can be asked
// for each step's links as the graph stood just before. Links with equal times are always in the
// same step, so none of them reveals another. It is immutable.
class Replay {
 public:
  // A measurement replays about this many steps.
  static constexpr size_t kMeasuredSteps = 100;

  // Returns the number of links in a step: a thousandth of the graph, but at most 1,000.
  static size_t StepLinks(const Graph& graph);

  // Replays those links of the graph whose time is `begin` or later.
  static Replay Since(const Graph& graph, Time begin);

  // `start` has none of the links, and they are distinct.
  Replay(Graph start, std::vector<LinkEdit> links, size_t step_links);

  // Returns the number of steps.
  size_t size() const { return begins_.size() - 1; }
  size_t link_count() const { return links_.size(); }

  // Returns the step from which on the number of links is nearest to `count`, among the steps from
  // `earliest`, which must be below size().
  size_t StepOfNewest(size_t count, size_t earliest = 0) const;

  // Calls `visit` for each step from `first` on, until it fails. The split has the graph before the
  // step as known, and the step's links as hidden.
  using Visit = absl::FunctionRef<absl::Status(size_t step, const std::shared_ptr<const Split>&)>;
  absl::Status Run(size_t first, Visit visit) const;

 private:
  Graph start_;
  std::vector<LinkEdit> links_;
  // This has the index of each step's first link, and then the number of links.
  std::vector<size_t> begins_;
};

// Returns a pointer to the known graph that keeps the split alive.
inline std::shared_ptr<const Graph> KnownOf(const std::shared_ptr<const Split>& split) {
  return {split, &split->known};
}

}  // namespace linkrec
