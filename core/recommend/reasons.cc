#include "core/recommend/reasons.h"

#include <algorithm>

namespace linkrec {

Reasons ReasonsFor(const Graph& graph, const CandidateFilter& filter, NodeId source,
                   NodeId candidate, const WorkBudget& budget) {
  if (source == kNoNode) return {};
  Reasons reasons{.follows_source = graph.In(source).Contains(candidate)};
  auto& named = reasons.followed_by;
  const auto count = [&](NodeId middle) {
    ++reasons.followed_by_count;
    if (named.size() == Reasons::kMostNamed && !graph.MoreFollowed(middle, named.back())) return;
    if (!filter.MayName(middle)) return;
    if (named.size() == Reasons::kMostNamed) named.pop_back();
    named.insert(std::ranges::find_if(
                     named, [&](NodeId other) { return graph.MoreFollowed(middle, other); }),
                 middle);
  };
  reasons.cut = !graph.Out(source).ForEachCommon(graph.In(candidate), count, budget.middles);
  return reasons;
}

}  // namespace linkrec
