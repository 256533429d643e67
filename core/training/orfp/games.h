#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/graph.h"
#include "core/training/orfp/settings.h"

namespace linkrec::orfp {

// The network formation games. A 0-link is a pair without a link, and a game doubts that it is a
// true negative if its ends would gain from being linked. Both games ignore the direction of links,
// and n below is a node's degree before the link is added. It is immutable.
class Games {
 public:
  explicit Games(const Graph& graph);

  uint32_t Degree(NodeId node) const { return degrees_[node]; }

  // Returns δ, the benefit of a direct link in the connections game. It is the least value for
  // which δ − δ² equals the cost 1/n that separates the best-connected fifth of the nodes from the
  // rest, and it is at most ½.
  double delta() const { return delta_; }

  // Returns what i gains from a link to j, which is δ + δ²nⱼ − 1/nᵢ, or −∞ if i has no links.
  double ConnectionsGain(NodeId i, NodeId j) const;

  // Returns how a link to j changes uᵢ = Σₖ (1/nᵢ + 1/nₖ + 1/(nᵢnₖ)), summed over i's neighbours k.
  double CoAuthorGain(NodeId i, NodeId j) const;

  // Whether the game takes the pair for a genuine 0-link. The connections game wants neither end to
  // gain. In the co-author game one end always gains, so it is enough that the other does not.
  bool Keeps(Game game, NodeId i, NodeId j) const;

 private:
  std::vector<uint32_t> degrees_;
  // For each node, this holds Σₖ 1/nₖ over its neighbours.
  std::vector<double> attention_;
  double delta_ = 0.5;
};

}  // namespace linkrec::orfp
