#include "core/graph/popularity_order.h"

#include <algorithm>
#include <queue>

#include "core/graph/graph.h"

namespace linkrec {
namespace {

bool Beats(const Graph& graph, NodeId node, NodeId visible_winner) {
  return graph.MoreFollowed(node, visible_winner) && graph.IsVisible(node);
}

}  // namespace

size_t PopularityOrder::Width(const Graph& graph, size_t level) const {
  return level == 0 ? graph.node_count() : winners_[level - 1].size();
}

void PopularityOrder::Update(const Graph& graph, std::vector<NodeId> changed) {
  if (!std::ranges::is_sorted(changed)) std::ranges::sort(changed);
  for (size_t level = 0; Width(graph, level) > 1; ++level) {
    const size_t width = Width(graph, level);
    if (level == winners_.size()) winners_.emplace_back();
    winners_[level].Grow((width + kGroup - 1) / kGroup);
    for (NodeId& index : changed) index /= kGroup;
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    for (const size_t group : changed) {
      NodeId best = Winner(level, group * kGroup);
      bool visible = graph.IsVisible(best);
      for (size_t i = group * kGroup + 1; i < std::min((group + 1) * kGroup, width); ++i) {
        const NodeId rival = Winner(level, i);
        if (visible ? !Beats(graph, rival, best) : !graph.IsVisible(rival)) continue;
        best = rival;
        visible = true;
      }
      // Most matches end as before, and then the page stays shared.
      if (winners_[level][group] != best) winners_[level].Edit(group) = best;
    }
  }
}

void PopularityOrder::ForEach(const Graph& graph, absl::FunctionRef<bool(NodeId)> visit) const {
  if (graph.node_count() == 0 || !graph.IsVisible(Winner(winners_.size(), 0))) return;
  struct Entry {
    NodeId winner;
    uint32_t level;
    size_t index;
  };
  const auto worse = [&](const Entry& a, const Entry& b) {
    return graph.MoreFollowed(b.winner, a.winner);
  };
  std::priority_queue<Entry, std::vector<Entry>, decltype(worse)> waiting(worse);
  waiting.push({Winner(winners_.size(), 0), static_cast<uint32_t>(winners_.size()), 0});
  while (!waiting.empty()) {
    auto [winner, level, index] = waiting.top();
    waiting.pop();
    if (!visit(winner)) return;
    // Everyone whom the winner beat on its way up is in the running now.
    while (level-- > 0) {
      const size_t begin = index * kGroup;
      for (size_t i = begin; i < std::min(begin + kGroup, Width(graph, level)); ++i) {
        if (Winner(level, i) == winner) {
          index = i;
        } else if (graph.IsVisible(Winner(level, i))) {
          waiting.push({Winner(level, i), level, i});
        }
      }
    }
  }
}

}  // namespace linkrec
