#include "core/evaluation/hold_outs.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/graph/link_times.h"

namespace linkrec {
namespace {

// A window should hide the links by which the graph grew by this share.
constexpr double kGrowth = 0.1;
// Links with equal times stay together, so a window's growth can differ, within these bounds.
constexpr double kLeastGrowth = 0.02;
constexpr double kMostGrowth = 0.3;
// Each window ends this share of the links before the previous one.
constexpr double kWindowStep = 0.035;
// If a smaller share of the newest links comes from nodes that had links before, the times probably
// record only the order in which a table was copied, and are not used.
constexpr double kLeastReturning = 0.2;
// What came before a copied table stands for the graph only if it has this share of the links.
constexpr double kLeastHistory = 0.2;

// Returns the index nearest to `wanted` at which the time changes.
size_t NearestChange(const std::vector<Time>& times, size_t wanted) {
  if (wanted >= times.size()) return times.size();
  const auto equal = std::ranges::equal_range(times, times[wanted]);
  const size_t before = equal.begin() - times.begin();
  const size_t after = equal.end() - times.begin();
  return wanted - before <= after - wanted ? before : after;
}

bool SourcesReturn(const Graph& graph, Time begin) {
  double newest = 0;
  double returning = 0;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    uint32_t count = 0;
    graph.Out(node).ForEachRun([&](Run run) {
      count += std::ranges::count_if(run.times, [&](Time time) { return time >= begin; });
    });
    newest += count;
    if (count < graph.OutDegree(node)) returning += count;
  }
  return returning >= kLeastReturning * newest;
}

}  // namespace

HoldOuts::HoldOuts(const Graph& graph, uint64_t seed, bool use_times) : graph_(graph), seed_(seed) {
  if (!use_times) return;
  const std::vector<Time> times = SortedTimes(graph);
  const auto time_at = [&](size_t index) {
    return index < times.size() ? times[index] : std::numeric_limits<Time>::max();
  };
  for (size_t step = 0; step < kMostSplits; ++step) {
    const size_t end = NearestChange(times, times.size() * (1 - step * kWindowStep));
    const size_t begin = NearestChange(times, end / (1 + kGrowth));
    const bool usable =
        begin > 0 && end >= begin * (1 + kLeastGrowth) && end <= begin * (1 + kMostGrowth);
    if (step == 0 && !(usable && SourcesReturn(graph, time_at(begin)))) return;
    if (usable && (step == 0 || time_at(begin) != windows_.back().begin)) {
      windows_.push_back({time_at(begin), time_at(end)});
    }
  }
}

Split HoldOuts::Get(size_t index) const {
  if (by_time()) return TimeSplit(graph_, windows_[index].begin, windows_[index].end);
  return RandomSplit(graph_, index, kMostSplits, seed_);
}

std::optional<Graph> TimedHistory(const Graph& graph) {
  if (HoldOuts(graph, 0).by_time()) return graph;
  const std::vector<Time> times = SortedTimes(graph);
  if (times.empty()) return std::nullopt;
  const Time of_table = times[times.size() / (1 + kGrowth)];
  const auto table = std::ranges::equal_range(times, of_table);
  if (table.size() < kGrowth * times.size() ||
      table.begin() - times.begin() < kLeastHistory * times.size())
    return std::nullopt;
  Graph earlier = TimeSplit(graph, of_table, of_table).known;
  return HoldOuts(earlier, 0).by_time() ? std::optional(std::move(earlier)) : std::nullopt;
}

}  // namespace linkrec
