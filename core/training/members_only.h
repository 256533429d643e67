#pragma once

#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// A graph without the numbers of deleted nodes and of ids that only rules have named. Trainers draw
// nodes by number and size their arrays by the numbers, so they are given this.
struct MembersOnly {
  // Takes time and memory in proportion to the graph, unless there is nothing to leave out.
  static MembersOnly Of(const Graph& original);

  // Its nodes are numbered in the order of their arrival. It has the links and rules among them,
  // and the attributes that may be learned from. It has no policy, whose conditions may rest on
  // what happened after the links that training hides.
  Graph graph;
  // For each of those nodes, this has its number in the original graph.
  std::vector<NodeId> original_numbers;
};

}  // namespace linkrec
