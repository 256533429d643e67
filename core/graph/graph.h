#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/attributes.h"
#include "core/graph/batch.h"
#include "core/graph/cow_array.h"
#include "core/graph/link_edits.h"
#include "core/graph/name_table.h"
#include "core/graph/neighbor_list.h"
#include "core/graph/popularity_order.h"
#include "core/graph/popularity_tiers.h"
#include "core/graph/rules.h"
#include "core/graph/types.h"

namespace linkrec {

// One state of a graph, in memory. A copy shares nearly all its memory with the original and is
// independent of it, which is how a request pins a revision while the writer builds the next.
//
// Any number of threads may read a graph while one thread edits a copy, provided that the original
// stays alive until the editing is over. Every NodeId argument is below node_count().
class Graph {
 public:
  using AllRules = std::array<PairRules, kPairRules.size()>;  // in that order

  // Says whether something outside the graph refers to a node, whose id or number must then stay.
  using IsNeeded = absl::FunctionRef<bool(NodeId)>;
  static bool NoneIsNeeded(NodeId /*node*/) { return false; }
  static bool AllAreNeeded(NodeId /*node*/) { return true; }

  explicit Graph(bool undirected = false) : undirected_(undirected) {}

  // `out` has a list for each name; for an undirected graph they hold each link at both ends.
  Graph(bool undirected, NameTable names, NeighborLists out, AllRules rules, uint64_t edit_count,
        Attributes attributes = {}, TextSets hide_reasons = {});

  bool undirected() const { return undirected_; }
  // All node numbers are below this. Besides the members, which links or attributes have named, it
  // counts ids that only rules or impressions have named, and the numbers of deleted nodes, which
  // are nameless.
  size_t node_count() const { return names_.size(); }
  size_t member_count() const { return names_.named_count() - names_.only_in_rules_count(); }
  // An undirected link counts once.
  uint64_t link_count() const { return link_count_; }

  // The links ever added, plus those ever removed.
  uint64_t edit_count() const { return edit_count_; }
  // The links that could exist among the members.
  double pair_count() const {
    return member_count() * (member_count() - 1.0) / (undirected_ ? 2 : 1);
  }

  // Returns kNoNode if the graph does not have the name.
  NodeId Find(std::string_view name) const { return names_.Find(name); }
  std::string_view Name(NodeId node) const { return names_.Name(node); }
  const NameTable& names() const { return names_; }

  bool IsMember(NodeId node) const {
    return (names_.Flags(node) & NameTable::kOnlyInRules) == 0 && !Name(node).empty();
  }
  // Returns kNoNode unless the name is a member's.
  NodeId FindMember(std::string_view name) const {
    const NodeId node = Find(name);
    return node != kNoNode && IsMember(node) ? node : kNoNode;
  }
  bool IsHidden(NodeId node) const { return (names_.Flags(node) & NameTable::kHidden) != 0; }
  bool IsVisible(NodeId node) const {
    return (names_.Flags(node) & ~NameTable::kPrivateFollows) == 0 && !Name(node).empty();
  }
  // That is so for a hidden node too.
  bool HasPrivateFollows(NodeId node) const {
    return (names_.Flags(node) & NameTable::kAnyPrivacy) != 0;
  }
  // They ascend, and there are none unless the node is hidden.
  std::vector<std::string> ReasonsForHiding(NodeId node) const;
  // Returns the reasons in the form in which they are stored.
  const TextSets& hide_reasons() const { return hide_reasons_; }

  const Attributes& attributes() const { return attributes_; }
  // The graph must have an attribute, since no other needs these.
  const PopularityTiers& tiers() const { return tiers_.value(); }

  // The kind is one of kPairRules. An undirected graph has each unfollowed pair once, from the
  // lower number.
  const PairRules& rules(RuleKind kind) const { return rules_[IndexOf(kind)]; }

  // Whether either has blocked the other. Both may be kNoNode.
  bool HasBlock(NodeId node, NodeId other) const {
    const PairRules& blocked = rules(RuleKind::kBlocked);
    return blocked.From(node).Contains(other) || blocked.To(node).Contains(other);
  }

  // Whether the user has muted the other, or the two have a block. Both may be kNoNode.
  bool Shuns(NodeId user, NodeId other) const {
    return HasBlock(user, other) || rules(RuleKind::kMuted).From(user).Contains(other);
  }
  // Returns the lists that together hold all whom the user shuns.
  std::array<const NeighborList*, 3> ShunnedBy(NodeId user) const {
    const PairRules& blocked = rules(RuleKind::kBlocked);
    return {&blocked.From(user), &blocked.To(user), &rules(RuleKind::kMuted).From(user)};
  }
  bool ShunsAnyone(NodeId user) const {
    return !std::ranges::all_of(ShunnedBy(user), &NeighborList::empty);
  }

  // Returns those whom the node follows, with the links' times.
  const NeighborList& Out(NodeId node) const { return out_[node]; }
  // Returns those who follow the node. The times are only in Out. For an undirected graph the two
  // are the same.
  const NeighborList& In(NodeId node) const { return undirected_ ? out_[node] : in_[node]; }

  uint32_t OutDegree(NodeId node) const { return out_degrees_[node]; }
  uint32_t InDegree(NodeId node) const { return in_degrees_[node]; }
  bool HasLinks(NodeId node) const { return InDegree(node) > 0 || OutDegree(node) > 0; }
  bool HasLink(NodeId source, NodeId target) const { return out_[source].Contains(target); }

  // The order of equal scores: by in-degree, highest first, then by name.
  bool MoreFollowed(NodeId a, NodeId b) const {
    return InDegree(a) != InDegree(b) ? InDegree(a) > InDegree(b) : Name(a) < Name(b);
  }

  // Visits the visible nodes in that order while `visit` returns true.
  void ForEachByPopularity(absl::FunctionRef<bool(NodeId)> visit) const {
    popularity_.ForEach(*this, visit);
  }

  // Visits every link, an undirected one once, while `visit` returns true. Returns whether it
  // reached the end.
  bool ForEachLink(absl::FunctionRef<bool(NodeId, NodeId, Time)> visit) const;

  const NeighborLists& out_lists() const { return out_; }

  // Visits a superset of the nodes whose Out or In has changed since
  // this graph was copied from `before`. Those of Out ascend, and then those of In.
  template <typename Visit>
  void ForEachEditedNode(const Graph& before, Visit visit) const {
    const auto if_edited = [&](NodeId node) {
      if (node >= before.node_count() || !Out(node).SharesAllWith(before.Out(node)) ||
          !In(node).SharesAllWith(before.In(node))) {
        visit(node);
      }
    };
    out_.ForEachUnshared(before.out_, if_edited);
    in_.ForEachUnshared(before.in_, if_edited);
  }

  // Visits the nodes of `before`, from which this graph was copied, whose name, flags or
  // arrival have changed.
  void ForEachRelabelledNode(const Graph& before, absl::FunctionRef<void(NodeId)> visit) const;

  // Applies the edits in order. Adding a link that is there keeps its first time. An add creates
  // its nodes, and nodes stay when their links go. An unfollow of a link that is there sets the
  // rule kUnfollowed; an add or a plain removal clears it. An add also clears kRequested.
  EditCounts Apply(Batch batch);

  // Does the same with edits in this graph's own numbers, none of which is a self-link.
  EditCounts Apply(std::vector<LinkEdit> edits);

  // Applies the edits in order. Setting a rule makes room for its names, but no members.
  EditCounts Apply(const std::vector<RuleEdit>& edits);

  // Applies the edits in order; see Attributes::Set. Setting a value makes its node a member.
  EditCounts Apply(const std::vector<AttributeEdit>& edits);

  // The new attributes must be settled, and have values only for members.
  void ReplaceAttributes(Attributes attributes);

  // Gives the links and rules of one node to another, which may be new, and deletes the first. The
  // other also gets the attributes that it lacks. It gets no link with a node that it has a block
  // with, and of two dismissals the longer stays. The graph must have the old name, and the two
  // differ. The links that the other gains count as added.
  EditCounts Merge(const std::string& old_name, const std::string& new_name,
                   IsNeeded is_needed = NoneIsNeeded);

  // Takes away the nodes' links, rules, attributes and names, at a cost that grows only with those.
  // Unknown names count as unchanged. New nodes cannot take the numbers that are needed
  // until RemoveExpired has freed them.
  EditCounts DeleteNodes(const std::vector<std::string>& names, IsNeeded is_needed = NoneIsNeeded);

  // Returns the name's number. A new name gets one as if a rule had named it, and is no member.
  NodeId Mention(std::string_view name);

  // Whether the node holds something that no longer has any effect: a dismissal that has ended by
  // `now`, an id that nothing needs, or a deleted node's number that is not free.
  bool HasExpired(NodeId node, Time now, IsNeeded is_needed = NoneIsNeeded) const;
  // Removes those things of the given nodes, and returns how many there were. It takes any numbers.
  uint64_t RemoveExpired(std::vector<NodeId> nodes, Time now, IsNeeded is_needed = NoneIsNeeded);

  // Returns this graph without the follows that are private, or if undirected without all links of
  // their nodes. Its nodes, rules, attributes and count of edits are the same.
  Graph Public() const;
  // Does the same for a graph that was copied from `before` and edited, at the cost of those edits.
  Graph Public(const Graph& before, const Graph& public_before) const;

  // Adds a node that can have links, but is no member.
  NodeId AddNamelessNode();

 private:
  // Leaves in `edits` only what changes the graph, at most one edit a link, sorted by link. Also
  // brings the rule kUnfollowed up to date.
  EditCounts Reduce(std::vector<LinkEdit>& edits);
  // Returns the name's number, and makes it a member. If it has become visible under a number that
  // the popularity order has already, that is appended to `joined`.
  NodeId Admit(std::string_view name, std::vector<NodeId>& joined);
  void KeepTiersIfNeeded();

  // These two return whether they changed anything, and leave the texts unsettled.
  bool SetRuleOfOne(NodeId node, const RuleEdit& edit);
  bool SetHidden(NodeId node, std::string_view reason, bool hidden);
  NodePair AsStored(RuleKind kind, NodePair pair) const;
  void ClearRequestsFor(std::span<const LinkEdit> edits);
  void InheritRules(NodeId old, NodeId heir);
  void InheritAttributes(NodeId old, NodeId heir);

  bool IsPublicLink(NodeId source, NodeId target) const;
  void BuildIncoming();
  // Whether only rules have ever named the node, and none does now.
  bool IsUnusedId(NodeId node) const;
  // Erases the names of nodes that have no links or rules. They ascend.
  void EraseNames(const std::vector<NodeId>& nodes);
  // Grows the arrays for the names that have come since there were `old_count` numbers.
  void MakeRoomFrom(size_t old_count);

  bool undirected_;
  uint64_t link_count_ = 0;
  uint64_t edit_count_ = 0;
  NameTable names_;
  NeighborLists out_;
  NeighborLists in_;  // empty if undirected
  // The sizes of the lists, packed, because scorers read one for each step of a walk.
  CowArray<uint32_t, 10> out_degrees_;
  CowArray<uint32_t, 10> in_degrees_;
  PopularityOrder popularity_;
  std::optional<PopularityTiers> tiers_;
  AllRules rules_;
  Attributes attributes_;
  TextSets hide_reasons_;
};

}  // namespace linkrec
