// The parts of Graph that edit rules and delete nodes.

#include <algorithm>

#include "core/graph/graph.h"

namespace linkrec {
namespace {

// Removals of everything that starts or ends at the node.
void AppendRemovals(NodeId node, const NeighborList& from, const NeighborList& to,
                    std::vector<LinkEdit>& removals) {
  from.ForEach([&](NodeId target) { removals.push_back(LinkEdit::Removal(node, target)); });
  to.ForEach([&](NodeId source) { removals.push_back(LinkEdit::Removal(source, node)); });
}

}  // namespace

EditCounts Graph::Apply(const std::vector<RuleEdit>& edits) {
  const size_t old_count = node_count();
  std::vector<NodeId> flipped;
  std::array<std::vector<LinkEdit>, kPairRules.size()> pairs;
  for (const RuleEdit& edit : edits) {
    const auto number = [&](const std::string& name) {
      return edit.undo ? names_.Find(name) : names_.Intern(name, NameTable::kOnlyInRules);
    };
    const NodeId node = number(edit.node);
    const NodeId other = edit.kind == RuleKind::kHidden ? node : number(edit.other);
    if (node == kNoNode || other == kNoNode) continue;
    if (edit.kind == RuleKind::kHidden) {
      if (names_.SetFlag(node, NameTable::kHidden, !edit.undo)) flipped.push_back(node);
      continue;
    }
    LinkEdit pair{node, other, edit.undo ? LinkEdit::kRemoval : edit.until};
    if (edit.kind == RuleKind::kUnfollowed && undirected_ && node > other) {
      std::swap(pair.source, pair.target);
    }
    pairs[IndexOf(edit.kind)].push_back(pair);
  }
  MakeRoomFrom(old_count);
  uint64_t changes = flipped.size();
  popularity_.Update(*this, std::move(flipped));
  for (size_t kind = 0; kind < pairs.size(); ++kind) {
    changes += rules_[kind].Apply(std::move(pairs[kind]), node_count());
  }
  return {.added = changes, .unchanged = edits.size() - changes};
}

EditCounts Graph::DeleteNodes(const std::vector<std::string>& names) {
  std::vector<NodeId> nodes;
  for (const std::string& name : names) {
    if (const NodeId node = Find(name); node != kNoNode) nodes.push_back(node);
  }
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());

  std::vector<LinkEdit> links;
  for (const NodeId node : nodes) AppendRemovals(node, Out(node), In(node), links);
  Apply(std::move(links));
  for (PairRules& rules : rules_) {
    std::vector<LinkEdit> pairs;
    for (const NodeId node : nodes) AppendRemovals(node, rules.From(node), rules.To(node), pairs);
    rules.Apply(std::move(pairs), node_count());
  }
  for (const NodeId node : nodes) names_.Erase(node);
  popularity_.Update(*this, nodes);  // ties go by name
  return {.removed = nodes.size(), .unchanged = names.size() - nodes.size()};
}

}  // namespace linkrec
