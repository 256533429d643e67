#pragma once

#include <cstdint>
#include <vector>

#include "core/graph/graph.h"
#include "core/training/orfp/settings.h"

namespace linkrec::orfp {

// The network formation games, which doubt a 0-link if its ends would gain from being linked. Both
// look at the symmetrised graph; n is a node's degree there, before the link.
class Games {
 public:
  explicit Games(const Graph& graph);

  uint32_t Degree(NodeId node) const { return degrees_[node]; }

  // The benefit of a direct link in the connections game: the least with δ − δ² at the cost 1/n
  // that parts the best-connected fifth of the nodes from the rest, and at most ½.
  double delta() const { return delta_; }

  // What i gains from a link to j: δ + δ²nⱼ − 1/nᵢ, and −∞ for a node without links.
  double ConnectionsGain(NodeId i, NodeId j) const;

  // The change in uᵢ = Σₖ (1/nᵢ + 1/nₖ + 1/(nᵢnₖ)) over i's neighbours k.
  double CoAuthorGain(NodeId i, NodeId j) const;

  // Whether the game takes the pair for a genuine 0-link. The connections game wants neither end to
  // gain. In the co-author game one end always gains, so it is enough that the other does not.
  bool Keeps(Game game, NodeId i, NodeId j) const;

 private:
  std::vector<uint32_t> degrees_;
  std::vector<double> attention_;  // Σₖ 1/nₖ over each node's neighbours
  double delta_ = 0.5;
};

}  // namespace linkrec::orfp
