#pragma once

#include <array>
#include <cstddef>

#include "core/scorers/ranker/column_leaders.h"
#include "core/scorers/ranker/recent_links.h"

namespace linkrec {

// A link's weight in each decayed degree has fallen to 1/e at this age.
inline constexpr std::array<float, 5> kDecayAges = {0.0003F, 0.002F, 0.01F, 0.05F, 0.25F};

// Tells the ages of the links in one state of a graph. It is immutable.
//
// An age is measured in links, not seconds: it is the number of links that have the same time or a
// later one, as a share of the window of RecentLinks, and at most 1. So the unit of the times, and
// pauses in them, do not matter, and a table that was copied in with one time is as old as it is
// long. The count is exact for the newest few dozen links, and otherwise within 5%.
class LinkClock {
 public:
  // The first columns of a row of weights belong to kDecayAges. These are the others.
  enum Column {
    // This falls slowly with age: it is 1 for a new link, and ½ at the age kHalfFresh.
    kFreshness = kDecayAges.size(),
    kAge,
  };
  static constexpr float kHalfFresh = 0.003F;

  // No link counts as newer than one of a group of `resolution` links that share the latest time.
  explicit LinkClock(const RecentLinks& links, size_t resolution = 1);

  // The time must be that of one of the graph's links. At the age 1, all other columns are 0.
  const FloatRow& Weights(Time time) const {
    size_t level = 0;
#pragma GCC unroll 8
    for (size_t step = kLevels / 2; step > 0; step /= 2)
      level += times_[level + step] >= time ? step : 0;
    return weights_[time > times_[0] ? kLevels - 1 : level];
  }
  float Age(Time time) const { return Weights(time)[kAge]; }
  float Freshness(Time time) const { return Weights(time)[kFreshness]; }

 private:
  static constexpr size_t kLevels = 256;

  // Each level stands for one rank in the order of time, and has the time of the link there.
  std::array<Time, kLevels> times_;
  std::array<FloatRow, kLevels> weights_;
};

}  // namespace linkrec
