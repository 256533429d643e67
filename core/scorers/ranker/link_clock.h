#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// Measures a link's age in links, not seconds: as the share of the graph that is newer. So the unit
// of the times, and pauses in them, do not matter. A link without a time is among the oldest.
//
// The clock is set on the graph that a model is trained on. Links that come later are only known to
// be spread over the growth since then.
struct LinkClock {
  static LinkClock Of(const Graph& graph);

  // Returns the share of the clock's graph that is newer, or nothing for a time later than all of
  // it. Links with equal times are put in an arbitrary but fixed order, so that ages are spread
  // evenly however coarse the times are.
  std::optional<float> AgeWhenSet(const LinkEdit& link) const;

  // Returns the share by which the graph has grown since the clock was set.
  float Growth(const Graph& graph) const;

  float Age(const LinkEdit& link, float growth) const {
    const std::optional<float> age = AgeWhenSet(link);
    return age ? *age + growth : growth / 2;
  }

  std::vector<Time> quantiles;  // evenly spaced, ascending, ending with the latest time
  uint64_t links = 0;
};

}  // namespace linkrec
