// The parts of Graph that delete nodes, and remove what no longer has any effect.

#include <algorithm>
#include <functional>

#include "core/base/sort_distinct.h"
#include "core/graph/graph.h"

namespace linkrec {
namespace {

// Appends a removal for everything that starts or ends at the node.
void AppendRemovals(NodeId node, const NeighborList& from, const NeighborList& to,
                    std::vector<LinkEdit>& removals) {
  from.ForEach([&](NodeId target) { removals.push_back(LinkEdit::Removal(node, target)); });
  to.ForEach([&](NodeId source) { removals.push_back(LinkEdit::Removal(source, node)); });
}

bool IsNamelessButNotFree(const NameTable& names, NodeId node) {
  return names.Name(node).empty() && names.Flags(node) != NameTable::kFree;
}

}  // namespace

EditCounts Graph::DeleteNodes(const std::vector<std::string>& names, IsNeeded is_needed) {
  std::vector<NodeId> nodes;
  for (const std::string& name : names) {
    if (const NodeId node = Find(name); node != kNoNode) nodes.push_back(node);
  }
  SortDistinct(nodes);

  std::vector<LinkEdit> links;
  for (const NodeId node : nodes) AppendRemovals(node, Out(node), In(node), links);
  Apply(std::move(links));
  for (PairRules& rules : rules_) {
    std::vector<LinkEdit> pairs;
    for (const NodeId node : nodes) AppendRemovals(node, rules.From(node), rules.To(node), pairs);
    rules.Apply(std::move(pairs), node_count());
  }
  for (const NodeId node : nodes) {
    attributes_.Clear(node);
    hide_reasons_.Set(node, {});
  }
  attributes_.Settle();
  hide_reasons_.Settle();
  EraseNames(nodes);
  const size_t removed = nodes.size();
  std::erase_if(nodes, is_needed);
  names_.Free(nodes);
  return {.removed = removed, .unchanged = names.size() - removed};
}

void Graph::EraseNames(const std::vector<NodeId>& nodes) {
  for (const NodeId node : nodes) {
    names_.Erase(node);
    for (NeighborLists* lists : {&out_, &in_})
      lists->ReleaseIfBlank(node, std::mem_fn(&NeighborList::empty));
    for (auto* degrees : {&out_degrees_, &in_degrees_})
      degrees->ReleaseIfBlank(node, std::logical_not());
    for (PairRules& rules : rules_) rules.ReleaseAround(node);
  }
  popularity_.Update(*this, nodes);
}

bool Graph::IsUnusedId(NodeId node) const {
  return names_.Flags(node) == NameTable::kOnlyInRules &&
         std::ranges::all_of(rules_,
                             [&](const PairRules& rules) {
                               return rules.From(node).empty() && rules.To(node).empty();
                             }) &&
         !attributes_.HasBlockedValues(node);
}

bool Graph::HasExpired(NodeId node, Time now, IsNeeded is_needed) const {
  const auto is_in_force = [&](NodeId, Time until) { return !HasEnded(until, now); };
  return IsNamelessButNotFree(names_, node) || (IsUnusedId(node) && !is_needed(node)) ||
         !rules(RuleKind::kDismissed).From(node).ForEachFrom(0, is_in_force);
}

uint64_t Graph::RemoveExpired(std::vector<NodeId> nodes, Time now, IsNeeded is_needed) {
  std::erase_if(nodes, [&](NodeId node) { return node >= node_count(); });
  SortDistinct(nodes);
  PairRules& dismissed = rules_[IndexOf(RuleKind::kDismissed)];
  std::vector<LinkEdit> ended;
  for (const NodeId node : nodes) {
    dismissed.From(node).ForEachFrom(0, [&](NodeId other, Time until) {
      if (HasEnded(until, now)) ended.push_back(LinkEdit::Removal(node, other));
      return true;
    });
  }
  // An id may have been kept for such a dismissal alone.
  for (const LinkEdit& edit : ended) nodes.push_back(edit.target);
  SortDistinct(nodes);
  const uint64_t dismissals = dismissed.Apply(std::move(ended), node_count());

  std::vector<NodeId> unused;
  std::ranges::copy_if(nodes, std::back_inserter(unused),
                       [&](NodeId node) { return IsUnusedId(node) && !is_needed(node); });
  EraseNames(unused);
  std::erase_if(
      nodes, [&](NodeId node) { return !IsNamelessButNotFree(names_, node) || is_needed(node); });
  names_.Free(nodes);
  return dismissals + nodes.size();
}

}  // namespace linkrec
