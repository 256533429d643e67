#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/recommend/candidate_filter.h"

namespace linkrec {

// Finds the most followed nodes that a filter allows, where few nodes have the attributes that it
// asks for. Listing all nodes in order would pass thousands for each that it finds. This runs
// through sets instead: either all nodes that the index of one condition names, or the graph's
// tiers of popularity from the top, whichever is less work. Both give the same nodes in the same
// order.
class NarrowSearch {
 public:
  // The filter must have a condition on attributes, and both must outlive this.
  NarrowSearch(const Graph& graph, const CandidateFilter& filter);

  // Whether to take over from a listing in order, which has come to `node` and has passed `refused`
  // nodes for their attributes.
  bool IsQuickerFrom(NodeId node, size_t refused) const;

  // Visits the allowed nodes that come after `last` in the order of Graph::MoreFollowed, while
  // `visit` returns true.
  void ForEachAfter(NodeId last, absl::FunctionRef<bool(NodeId)> visit) const;

 private:
  size_t SizeOf(uint32_t tier) const;
  // Whether the index is the better way, once tiers of that many nodes would have been run through.
  bool PrefersIndex(size_t scanned) const;
  std::vector<NodeId> PassingIn(uint32_t tier) const;
  // Both of these visit the allowed nodes after `last` in order. The first takes nodes whose
  // attributes pass, and returns false if `visit` has. The second takes those of the index up to
  // that tier.
  bool VisitInOrder(std::vector<NodeId> nodes, NodeId last,
                    absl::FunctionRef<bool(NodeId)> visit) const;
  void VisitIndexed(uint32_t top_tier, NodeId last, absl::FunctionRef<bool(NodeId)> visit) const;

  const Graph& graph_;
  const CandidateFilter& filter_;
  std::optional<IndexedNodes> indexed_;
};

}  // namespace linkrec
