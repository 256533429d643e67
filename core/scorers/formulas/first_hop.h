#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// A node that a source is linked with, through which a walk can go on.
struct Middle {
  NodeId node;
  bool followed;       // by the source
  bool follower;       // of the source
  uint32_t out_steps;  // the size of its Out, or 0 if that is not to be walked
  uint32_t in_steps;   // the same for In; always 0 in an undirected graph
};

// Decides which lists a two-hop walk goes through. Holds buffers, so reuse it. Not thread-safe.
class FirstHop {
 public:
  enum Ways { kForwards, kBothWays };

  // The middle nodes, ascending, valid until the next call, and without steps. Over budget they are
  // an even sample.
  std::span<const Middle> List(const Graph& graph, NodeId source, Ways ways, WorkBudget& budget);

  // The same with steps. Over budget those go first to whom the source follows, and among them to
  // the least connected, since those say the most.
  std::span<const Middle> Plan(const Graph& graph, NodeId source, Ways ways, WorkBudget& budget);

  // Of the latest plan.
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
