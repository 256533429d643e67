#pragma once

#include <bit>
#include <cstdint>

#include "core/graph/node_sets.h"

namespace linkrec {

// Groups the nodes that have followers by how many they have. Running through a group is far
// quicker than listing its nodes in order, so this finds the most followed of the few nodes that
// pass a narrow filter. Copies share memory, with CowArray's rule for threads.
class PopularityTiers {
 public:
  // A higher degree never has a lower tier. Each degree below 8 has its own, and beyond that there
  // are four for each doubling.
  static uint8_t TierOf(uint32_t in_degree) {
    const int shift = std::max<int>(std::bit_width(in_degree), 3) - 3;
    return 4 * shift + (in_degree >> shift);
  }

  // This takes any node, and is far more often in the cache than the node's degree.
  uint8_t TierOfNode(NodeId node) const { return node < of_nodes_.size() ? of_nodes_[node] : 0; }

  // Tier 0 is not kept, and comes back empty.
  const NeighborList& Of(uint32_t tier) const { return tiers_.Of(tier); }

  // This takes effect with Settle.
  void Move(NodeId node, uint32_t in_degree) {
    const uint8_t old = TierOfNode(node);
    const uint8_t tier = TierOf(in_degree);
    if (old == tier) return;
    if (old > 0) tiers_.Remove(old, node);
    if (tier > 0) tiers_.Add(tier, node);
    of_nodes_.Grow(size_t{node} + 1);
    of_nodes_.Edit(node) = tier;
  }
  void Settle() { tiers_.Settle(); }

 private:
  NodeSets tiers_;
  CowArray<uint8_t, 10> of_nodes_;
};

}  // namespace linkrec
