#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/formulas/first_hop.h"
#include "core/scorers/formulas/formulas.h"
#include "core/scorers/formulas/node_sums.h"

namespace linkrec {

// Scores all targets of one source at once: every path source → k → i adds k's term to i's sum.
// That costs the number of two-hop paths, where scoring pair by pair would intersect two lists for
// each node of the graph.
//
// It holds 8 bytes of scratch space for each node of the graph, so reuse it. It is not thread-safe.
class TwoHopWalk {
 public:
  // Computes the sums. No node is reached if the source is kNoNode or the method is kInDegree. If
  // the budget cuts the walk, the sums lack some of their terms.
  void Run(const Graph& graph, const Formula& formula, NodeId source, WorkBudget& budget);

  // These return the nodes reached and their sums for Strength(), in the same order, valid until
  // the next Run. The caller may overwrite the sums. The sum is 0 for the source and for each
  // middle node that the source follows.
  std::span<const NodeId> nodes() const { return sums_.touched(); }
  std::span<double> sums() { return std::span(gathered_).first(nodes().size()); }

 private:
  // Chooses the middle nodes, and makes room for the sums.
  std::span<const Middle> Start(const Graph& graph, NodeId source, FirstHop::Ways ways,
                                WorkBudget& budget);
  void WalkPi(const Graph& graph, std::span<const Middle> middles);
  void WalkPiAll(const Graph& graph, NodeId source, std::span<const Middle> middles);
  void WalkWeighted(const Graph& graph, const Formula& formula, std::span<const Middle> middles);

  FirstHop first_hop_;
  NodeSums sums_;
  std::vector<double> gathered_;
  std::vector<NodeId> out_buffer_;
  std::vector<NodeId> in_buffer_;
};

}  // namespace linkrec
