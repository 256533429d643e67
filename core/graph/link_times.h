#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// Returns the links' times, ascending, with kNoTime first. For a large graph it is an even sample
// that ends with the latest.
inline std::vector<Time> SortedTimes(const Graph& graph) {
  const uint64_t stride = graph.link_count() / 1'000'000 + 1;
  std::vector<Time> times;
  Time latest = kNoTime;
  uint64_t index = 0;
  graph.ForEachLink([&](NodeId, NodeId, Time time) {
    if (index++ % stride == 0) times.push_back(time);
    latest = std::max(latest, time);
    return true;
  });
  std::ranges::sort(times);
  if (!times.empty()) times.back() = latest;
  return times;
}

}  // namespace linkrec
