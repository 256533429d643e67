#pragma once

#include "core/graph/graph.h"

namespace linkrec {

// Decides who may be suggested to one node. Every source of candidates asks this one filter,
// before the cut to L. The graph must outlive it.
class CandidateFilter {
 public:
  // `source` is kNoNode for a node that the graph has never seen.
  explicit CandidateFilter(const Graph& graph, NodeId source = kNoNode,
                           bool exclude_followers = false)
      : graph_(graph), source_(source), exclude_followers_(exclude_followers) {}

  bool Allows(NodeId candidate) const {
    if (source_ == kNoNode) return true;
    return candidate != source_ && !graph_.HasLink(source_, candidate) &&
           !(exclude_followers_ && graph_.In(source_).Contains(candidate));
  }

 private:
  const Graph& graph_;
  NodeId source_;
  bool exclude_followers_;
};

}  // namespace linkrec
