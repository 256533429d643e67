#pragma once

#include "core/base/scorer.h"
#include "core/graph/graph.h"
#include "core/graph/ties.h"
#include "core/similarity/node_sums.h"

namespace linkrec {

// Scores all targets of one source at once: every path source → k → i adds k's term to i's sum.
// That costs the number of two-hop paths, where scoring pair by pair would intersect two lists for
// each node of the graph.
//
// Holds 12 bytes of scratch a node, so reuse it. Not thread-safe.
class TwoHopWalk {
 public:
  // The sums for Strength(), valid until the next call. They may include the source itself and
  // nodes that it follows. `scorer` is a closed form; popularity has no sums.
  const NodeSums<double>& Run(const Graph& graph, Scorer scorer, NodeId source);

 private:
  void WalkPi(const Graph& graph, NodeId source);
  void WalkPiAll(const Graph& graph, NodeId source);
  void WalkWeighted(const Graph& graph, Scorer scorer, NodeId source);

  NodeSums<double> sums_;
  TieScanner first_hop_;
  TieScanner second_hop_;
};

}  // namespace linkrec
