#include "core/scorers/ranker/link_clock.h"

#include <algorithm>

#include "core/base/random.h"
#include "core/graph/link_times.h"

namespace linkrec {
namespace {

constexpr size_t kQuantiles = 2048;

}  // namespace

LinkClock LinkClock::Of(const Graph& graph) {
  const std::vector<Time> times = SortedTimes(graph);
  LinkClock clock{.links = graph.link_count()};
  for (size_t i = 1; i <= kQuantiles && !times.empty(); ++i) {
    clock.quantiles.push_back(times[(i * times.size() - 1) / kQuantiles]);
  }
  return clock;
}

std::optional<float> LinkClock::AgeWhenSet(const LinkEdit& link) const {
  const auto equal = std::ranges::equal_range(quantiles, link.time);
  if (equal.begin() == quantiles.end()) return std::nullopt;
  const double place =
      Random{std::min(link.source, link.target), std::max(link.source, link.target)}.Uniform();
  return (quantiles.end() - equal.end() + place * equal.size()) / quantiles.size();
}

float LinkClock::Growth(const Graph& graph) const {
  return graph.link_count() > links ? 1.0F * (graph.link_count() - links) / links : 0;
}

}  // namespace linkrec
