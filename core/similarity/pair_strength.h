#pragma once

#include "core/base/scorer.h"
#include "core/graph/graph.h"

namespace linkrec {

// Calls visit(node), ascending, for the nodes in both lists. Looks up each node of the shorter in
// the longer, so a hub at one end costs only a logarithm.
template <typename Visit>
void ForEachCommon(const NeighborList& a, const NeighborList& b, Visit visit) {
  const bool a_shorter = a.size() < b.size();
  (a_shorter ? a : b).ForEach([&](NodeId node) {
    if ((a_shorter ? b : a).Contains(node)) visit(node);
  });
}

// The strength of one pair of distinct nodes under a closed-form scorer, equal to the last bit to
// what TwoHopWalk leads to. Either node may be kNoNode.
double PairStrength(const Graph& graph, Scorer scorer, NodeId source, NodeId target);

}  // namespace linkrec
