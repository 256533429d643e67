#include "core/recommend/popular.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/base/random.h"
#include "core/recommend/narrow_search.h"

namespace linkrec {
namespace {

// A narrow search is not even considered until attributes have refused this many nodes.
constexpr size_t kFewestRefusals = 8;

// A sample of small accounts looks at blocks of consecutive nodes, until it has its size or has
// seen the most blocks. The step between blocks is a prime above their count, so none comes twice.
constexpr size_t kSampleSize = 100;
constexpr size_t kBlockSize = 16;
constexpr size_t kMostBlocks = 256;
constexpr size_t kBlockStep = 2'147'483'647;

// The most followed of the small accounts lie behind all the others, and would be the same for
// everyone. So each user gets a sample of their own, of those that have a sponsor.
std::vector<NodeId> SampleOfSmall(const Graph& graph, const CandidateFilter& filter) {
  const size_t blocks = (graph.node_count() + kBlockSize - 1) / kBlockSize;
  const size_t first = Random{filter.source()}.Below(blocks);
  std::vector<NodeId> sample;
  for (size_t i = 0; i < std::min(blocks, kMostBlocks) && sample.size() < kSampleSize; ++i) {
    const size_t begin = (first + i * kBlockStep) % blocks * kBlockSize;
    for (NodeId node = begin; node < std::min(begin + kBlockSize, graph.node_count()); ++node) {
      if (graph.InDegree(node) > 0 && filter.Allows(node) &&
          filter.only_small()->HasSponsor(graph, node))
        sample.push_back(node);
    }
  }
  std::ranges::sort(sample, [&](NodeId a, NodeId b) { return graph.MoreFollowed(a, b); });
  return sample;
}

// Visits the allowed nodes in order, until the rules have refused more than `most_refused` others.
// It then returns the last of those, and otherwise kNoNode.
NodeId ListInOrder(const Graph& graph, const CandidateFilter& filter, size_t most_refused,
                   absl::FunctionRef<bool(NodeId)> visit) {
  if (filter.only_small()) {
    for (const NodeId node : SampleOfSmall(graph, filter)) {
      if (!visit(node)) break;
    }
    return kNoNode;
  }
  size_t by_rules = 0;
  size_t by_attributes = 0;
  std::optional<NarrowSearch> narrow;
  NodeId stopped_at = kNoNode;
  graph.ForEachByPopularity([&](NodeId node) {
    if (filter.Allows(node)) return visit(node);
    if (filter.by_attributes().Passes(node)) {
      if (++by_rules > most_refused) stopped_at = node;
      return stopped_at == kNoNode;
    }
    if (++by_attributes < kFewestRefusals) return true;
    if (!narrow) narrow.emplace(graph, filter);
    if (!narrow->IsQuickerFrom(node, by_attributes)) return true;
    narrow->ForEachAfter(node, visit);
    return false;
  });
  return stopped_at;
}

}  // namespace

std::vector<NodeId> MostFollowed(const Graph& graph, const CandidateFilter& filter, size_t count) {
  std::vector<NodeId> nodes;
  ListInOrder(graph, filter, std::numeric_limits<size_t>::max(), [&](NodeId node) {
    nodes.push_back(node);
    return nodes.size() < count;
  });
  return nodes;
}

void ForEachPopular(const Graph& graph, const CandidateFilter& filter, WorkBudget& budget,
                    absl::FunctionRef<bool(NodeId)> visit) {
  const bool may_cut =
      filter.source() != kNoNode && graph.OutDegree(filter.source()) > budget.middles;
  const NodeId stopped_at = ListInOrder(
      graph, filter, may_cut ? budget.middles / 3 : std::numeric_limits<size_t>::max(), visit);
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
