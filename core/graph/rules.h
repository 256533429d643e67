#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "core/graph/link_edits.h"
#include "core/graph/neighbor_list.h"
#include "core/graph/types.h"

namespace linkrec {

// The rules of who may be suggested. Their order is part of the store's format.
enum class RuleKind {
  kDismissed,       // the source is not offered the target, until the rule's time if it has one
  kBlocked,         // neither is offered the other
  kUnfollowed,      // the source is not offered the target, until it follows it again
  kMuted,           // the source is not offered the target, nor has it as a reason
  kRequested,       // the source is not offered the target, and following it ends the rule
  kHidden,          // of one node, which is never suggested; a flag in NameTable, with reasons
  kPrivateFollows,  // of one node, whose follows speak for nobody else; a flag in NameTable
  kBlockedValue,    // of one node, which is not shown the holders of a text; see Attribute
};

// The kinds that are about two nodes. Their order is part of the store's format.
inline constexpr std::array kPairRules = {RuleKind::kDismissed, RuleKind::kBlocked,
                                          RuleKind::kUnfollowed, RuleKind::kMuted,
                                          RuleKind::kRequested};
// Format 1 had only this many of them.
inline constexpr size_t kPairRulesOfFormat1 = 3;

// Returns the place of such a kind in kPairRules.
constexpr size_t IndexOf(RuleKind kind) {
  return std::ranges::find(kPairRules, kind) - kPairRules.begin();
}

constexpr bool IsPairRule(RuleKind kind) { return IndexOf(kind) < kPairRules.size(); }

// The rules of one kind: a set of ordered pairs of nodes, each with an optional time. Nodes without
// any cost next to nothing. Copies share memory, with CowArray's rule for threads.
class PairRules {
 public:
  PairRules() = default;
  explicit PairRules(NeighborLists from);

  uint64_t size() const { return size_; }
  const NeighborLists& lists() const { return from_; }

  // Both take any node, kNoNode too. The times are only in From.
  const NeighborList& From(NodeId node) const { return ListOf(from_, node); }
  const NeighborList& To(NodeId node) const { return ListOf(to_, node); }

  // Sets or removes pairs, in order. Setting one again replaces its time. Returns how many of the
  // edits changed something.
  uint64_t Apply(std::vector<LinkEdit> edits, size_t node_count);

  // Gives back the memory around a node whose rules are gone, if its neighbours have none either.
  void ReleaseAround(NodeId node) {
    from_.ReleaseIfBlank(node, std::mem_fn(&NeighborList::empty));
    to_.ReleaseIfBlank(node, std::mem_fn(&NeighborList::empty));
  }

 private:
  static const NeighborList& ListOf(const NeighborLists& lists, NodeId node) {
    static const NeighborList none;
    return node < lists.size() ? lists[node] : none;
  }

  NeighborLists from_;
  NeighborLists to_;
  uint64_t size_ = 0;
};

}  // namespace linkrec
