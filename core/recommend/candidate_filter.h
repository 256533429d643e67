#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/graph/graph.h"
#include "core/recommend/attribute_filter.h"
#include "core/recommend/small_accounts.h"

namespace linkrec {

// What one request adds to the graph's own rules and policy. The caller owns what this points to.
struct Restrictions {
  bool no_follow_backs = false;
  // The time at which dismissals and ages are judged. By default no dismissal has ended, and no
  // time is too long ago.
  Time now = kNoTime;
  // Nodes that must not be suggested, in ascending order.
  std::span<const NodeId> excluded;
  // These have passed Attributes::Check.
  std::span<const Condition> where;
  // The node whose values are "the user's" in conditions, if that is not the source.
  std::optional<NodeId> compared;
  // The graph with all its links, if the filter's own lacks some. It says whom the source follows.
  const Graph* stored = nullptr;
  // If this is set, only accounts that may have a slot for small ones are allowed.
  std::optional<Smallness> only_small;
};

// Decides who may be suggested to one node. Every source of candidates asks this one filter before
// the list is cut to its length, and no work budget applies to it. It takes the rules and the
// policy from the graph itself, so no caller can forget them. It is thread-safe. The graph must
// outlive it.
class CandidateFilter {
 public:
  // `source` is kNoNode for a node that the graph has never seen.
  explicit CandidateFilter(const Graph& graph, NodeId source = kNoNode,
                           const Restrictions& restrictions = {});

  NodeId source() const { return source_; }
  const AttributeFilter& by_attributes() const { return by_attributes_; }
  const std::optional<Smallness>& only_small() const { return restrictions_.only_small; }

  bool Allows(NodeId candidate) const {
    return by_attributes_.Passes(candidate) && IsShownByRules(candidate) &&
           (!only_small() || only_small()->MayHaveSlot(graph_, candidate, source_)) &&
           !std::ranges::binary_search(restrictions_.excluded, candidate) &&
           (source_ == kNoNode || IsOpenToSource(candidate));
  }

  // Whether the source may be shown the node at all, even as a reason.
  bool MayName(NodeId node) const { return MeetsStandingConditions(node) && IsShownByRules(node); }

  // Whether the node passes the policy, and has no value that the source has blocked.
  bool MeetsStandingConditions(NodeId node) const {
    return by_attributes_.PassesFirst(standing_count_, node);
  }

  // Whether the node shares with the user all that the policy says it must, such as the tenant.
  bool IsInUsersCircle(NodeId node) const {
    return by_attributes_.PassesFirst(circle_count_, node);
  }

 private:
  bool IsShownByRules(NodeId node) const {
    return graph_.IsVisible(node) && !graph_.Shuns(source_, node);
  }
  bool IsOpenToSource(NodeId candidate) const;

  const Graph& graph_;
  NodeId source_;
  Restrictions restrictions_;
  // These are null if the source has no number in the graph that has all links.
  const NeighborList* follows_ = nullptr;
  const NeighborList* followers_ = nullptr;
  // The policy's comparisons with the user come first, then the other standing conditions, and then
  // those of the request.
  AttributeFilter by_attributes_;
  size_t circle_count_ = 0;
  size_t standing_count_ = 0;
};

}  // namespace linkrec
