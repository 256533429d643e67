#pragma once

#include <algorithm>
#include <span>

#include "core/graph/graph.h"

namespace linkrec {

// What one request adds to the graph's own rules.
struct Restrictions {
  bool no_follow_backs = false;
  // The time at which dismissals are judged. By default none has ended.
  Time now = kNoTime;
  // Nodes that must not be suggested, in ascending order. The caller owns them.
  std::span<const NodeId> excluded;
};

// Decides who may be suggested to one node. Every source of candidates asks this one filter before
// the list is cut to its length, and no work budget applies to it. It is thread-safe. The graph and
// the excluded nodes must outlive it.
class CandidateFilter {
 public:
  // `source` is kNoNode for a node that the graph has never seen.
  explicit CandidateFilter(const Graph& graph, NodeId source = kNoNode,
                           const Restrictions& restrictions = {})
      : graph_(graph), source_(source), restrictions_(restrictions) {}

  NodeId source() const { return source_; }

  bool Allows(NodeId candidate) const {
    if (!MayName(candidate) || std::ranges::binary_search(restrictions_.excluded, candidate)) {
      return false;
    }
    if (source_ == kNoNode) return true;
    if (candidate == source_ || graph_.HasLink(source_, candidate)) return false;
    if (restrictions_.no_follow_backs && graph_.In(source_).Contains(candidate)) return false;
    const PairRules& unfollowed = graph_.rules(RuleKind::kUnfollowed);
    if (unfollowed.From(source_).Contains(candidate) ||
        (graph_.undirected() && unfollowed.To(source_).Contains(candidate))) {
      return false;
    }
    const std::optional<Time> until =
        graph_.rules(RuleKind::kDismissed).From(source_).Find(candidate);
    return !until || HasEnded(*until, restrictions_.now);
  }

  // Whether the source may be shown the node at all, even as a reason.
  bool MayName(NodeId node) const {
    return graph_.IsVisible(node) && !graph_.HasBlock(source_, node);
  }

 private:
  const Graph& graph_;
  NodeId source_;
  Restrictions restrictions_;
};

}  // namespace linkrec
