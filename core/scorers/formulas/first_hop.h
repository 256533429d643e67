#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// A node that a source is linked with, through which a walk can go on.
struct Middle {
  NodeId node;
  // Whether the source follows this node.
  bool followed;
  // Whether this node follows the source.
  bool follower;
  // The node's out-degree, or 0 if the walk is not to visit those whom it follows.
  uint32_t out_steps;
  // The same for its followers. It is always 0 in an undirected graph.
  uint32_t in_steps;
};

// Decides which middle nodes a two-hop walk goes through. It holds buffers, so reuse it. It is not
// thread-safe, and a span that it returns is valid until the next call.
class FirstHop {
 public:
  // kForwards takes those whom the source follows, and kBothWays also its followers.
  enum Ways { kForwards, kBothWays };

  // Returns the middle nodes in ascending order, with their steps left at 0. If there are more than
  // the budget allows, it returns an even sample and marks the budget as cut.
  std::span<const Middle> List(const Graph& graph, NodeId source, Ways ways, WorkBudget& budget);

  // Like List, but also fills in the steps. If they exceed the budget, the nodes that the source
  // follows get theirs first, and among those the least connected, which say the most.
  std::span<const Middle> Plan(const Graph& graph, NodeId source, Ways ways, WorkBudget& budget);

  // These give the latest plan's total of steps, and whether its middle nodes are only a sample.
  size_t steps() const { return steps_; }
  bool sampled() const { return sampled_; }

 private:
  void Trim(size_t most_steps);

  std::vector<Middle> middles_;
  std::vector<NodeId> followed_;
  std::vector<NodeId> followers_;
  size_t steps_ = 0;
  bool sampled_ = false;
};

}  // namespace linkrec
