#include "core/recommend/similar_lists.h"

#include <cmath>

#include "core/recommend/popular.h"
#include "core/recommend/top_list.h"

namespace linkrec {
namespace {

constexpr size_t kMostNeighbors = 2000;
constexpr size_t kLongestList = 5000;

using Side = const NeighborList& (Graph::*)(NodeId) const;

// Adds half the cosine between the node's list on `side` and each other node's. A shared neighbor
// that the viewer shuns does not count. Returns whether any links were left out to bound the work.
bool AddCosines(const Graph& graph, NodeId node, NodeId viewer, Side side, Side back,
                NodeSums& sums) {
  const NeighborList& own = (graph.*side)(node);
  const size_t stride = (own.size() + kMostNeighbors - 1) / kMostNeighbors;
  size_t index = 0;
  bool cut = stride > 1;
  own.ForEach([&](NodeId shared) {
    cut |= (graph.*back)(shared).size() > kLongestList;
    if (index++ % stride != 0 || (graph.*back)(shared).size() > kLongestList) return;
    if (graph.Shuns(viewer, shared)) return;
    (graph.*back)(shared).ForEach([&](NodeId other) {
      sums.Add(other, 0.5 * stride / std::sqrt(1.0 * own.size() * (graph.*side)(other).size()));
    });
  });
  return cut;
}

}  // namespace

std::vector<Suggestion> SimilarList(const Graph& graph, NodeId node, const CandidateFilter& filter,
                                    size_t length, NodeSums& sums) {
  sums.Reset(graph.node_count(), 2 * kMostNeighbors * kLongestList);
  bool cut = false;
  if (node != kNoNode) {
    cut |= AddCosines(graph, node, filter.source(), &Graph::In, &Graph::Out, sums);
    cut |= AddCosines(graph, node, filter.source(), &Graph::Out, &Graph::In, sums);
  }
  TopList top(graph, filter, length);
  // The sums are rounded to floats, so that they tie whatever the order of their terms.
  for (const NodeId other : sums.touched()) top.Offer(other, std::min<float>(sums[other], 1));
  std::vector<Suggestion> list;
  for (const auto& [other, score] : std::move(top).Take())
    list.push_back({other, {.score = score, .cut = cut}});
  if (list.size() == length) return list;
  for (const NodeId other : MostFollowed(graph, filter, length)) {
    if (list.size() < length && sums[other] == 0)
      list.push_back({other, {.cut = cut}, Origin::kPopular});
  }
  return list;
}

}  // namespace linkrec
