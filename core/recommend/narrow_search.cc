#include "core/recommend/narrow_search.h"

#include <algorithm>
#include <string>

namespace linkrec {
namespace {

// Listing one node in order takes about as long as running through this many in a set.
constexpr size_t kCostOfListing = 64;
// The tiers are expected to be run through until this many nodes have passed.
constexpr double kUsuallyWanted = 20;

}  // namespace

NarrowSearch::NarrowSearch(const Graph& graph, const CandidateFilter& filter)
    : graph_(graph), filter_(filter), indexed_(filter.by_attributes().Narrowest()) {}

size_t NarrowSearch::SizeOf(uint32_t tier) const {
  return tier == 0 ? graph_.node_count() : graph_.tiers().Of(tier).size();
}

bool NarrowSearch::PrefersIndex(size_t scanned) const {
  if (!indexed_) return false;
  const double size = indexed_->size;
  return size <= scanned || size * size <= kUsuallyWanted * graph_.node_count();
}

bool NarrowSearch::IsQuickerFrom(NodeId node, size_t refused) const {
  const size_t spent = kCostOfListing * refused;
  return PrefersIndex(spent) || SizeOf(PopularityTiers::TierOf(graph_.InDegree(node))) <= spent;
}

std::vector<NodeId> NarrowSearch::PassingIn(uint32_t tier) const {
  std::vector<NodeId> nodes;
  const AttributeFilter& by_attributes = filter_.by_attributes();
  graph_.tiers().Of(tier).ForEachRun(
      [&](Run run) { by_attributes.AppendPassing(run.nodes, nodes); });
  for (NodeId node = 0; tier == 0 && node < graph_.node_count(); ++node) {
    if (graph_.InDegree(node) == 0 && by_attributes.Passes(node)) nodes.push_back(node);
  }
  return nodes;
}

bool NarrowSearch::VisitInOrder(std::vector<NodeId> nodes, NodeId last,
                                absl::FunctionRef<bool(NodeId)> visit) const {
  const auto less_followed = [&](NodeId a, NodeId b) { return graph_.MoreFollowed(b, a); };
  for (std::ranges::make_heap(nodes, less_followed); !nodes.empty(); nodes.pop_back()) {
    std::ranges::pop_heap(nodes, less_followed);
    // This also skips a node that is in two sets of the index.
    if (!graph_.MoreFollowed(last, nodes.back())) continue;
    last = nodes.back();
    if (filter_.Allows(last) && !visit(last)) return false;
  }
  return true;
}

// Few of the nodes are usually wanted, so only those of the tiers that are reached are looked at.
void NarrowSearch::VisitIndexed(uint32_t top_tier, NodeId last,
                                absl::FunctionRef<bool(NodeId)> visit) const {
  std::vector<NodeId> nodes;
  nodes.reserve(indexed_->size);
  for (const NeighborList* set : indexed_->sets)
    set->ForEachRun(
        [&](Run run) { nodes.insert(nodes.end(), run.nodes.begin(), run.nodes.end()); });
  // This is a string because its search for a byte is quick.
  std::string tiers(nodes.size(), 0);
  std::ranges::transform(nodes, tiers.begin(), [&all = graph_.tiers()](NodeId node) {
    return static_cast<char>(all.TierOfNode(node));
  });
  for (uint32_t tier = top_tier + 1; tier-- > 0;) {
    std::vector<NodeId> in_tier;
    for (size_t i = 0; (i = tiers.find(static_cast<char>(tier), i)) != std::string::npos; ++i)
      in_tier.push_back(nodes[i]);
    std::vector<NodeId> passing;
    filter_.by_attributes().AppendPassing(in_tier, passing);
    if (!VisitInOrder(std::move(passing), last, visit)) return;
  }
}

void NarrowSearch::ForEachAfter(NodeId last, absl::FunctionRef<bool(NodeId)> visit) const {
  size_t scanned = 0;
  for (uint32_t tier = PopularityTiers::TierOf(graph_.InDegree(last)) + 1; tier-- > 0;) {
    scanned += SizeOf(tier);
    if (PrefersIndex(scanned)) return VisitIndexed(tier, last, visit);
    if (!VisitInOrder(PassingIn(tier), last, visit)) return;
  }
}

}  // namespace linkrec
