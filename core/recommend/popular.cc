#include "core/recommend/popular.h"

#include <algorithm>

namespace linkrec {

void ForEachPopular(const Graph& graph, const CandidateFilter& filter, WorkBudget& budget,
                    absl::FunctionRef<bool(NodeId)> visit) {
  const bool may_cut =
      filter.source() != kNoNode && graph.OutDegree(filter.source()) > budget.middles;
  size_t refused = 0;
  NodeId stopped_at = kNoNode;
  graph.ForEachByPopularity([&](NodeId node) {
    if (filter.Allows(node)) return visit(node);
    if (may_cut && ++refused > budget.middles / 3) stopped_at = node;
    return stopped_at == kNoNode;
  });
  if (stopped_at == kNoNode) return;

  budget.cut = true;
  std::vector<NodeId> rest;
  NodeId next = 0;
  const auto take_up_to = [&](NodeId followed) {
    for (; next < followed && rest.size() < budget.middles; ++next) {
      if (graph.MoreFollowed(stopped_at, next) && filter.Allows(next)) rest.push_back(next);
    }
    next = followed + 1;
  };
  graph.Out(filter.source()).ForEach(take_up_to);
  take_up_to(graph.node_count());
  const auto less_followed = [&](NodeId a, NodeId b) { return graph.MoreFollowed(b, a); };
  for (std::ranges::make_heap(rest, less_followed); !rest.empty() && visit(rest.front());
       rest.pop_back()) {
    std::ranges::pop_heap(rest, less_followed);
  }
}

}  // namespace linkrec
