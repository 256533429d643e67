// The part of Graph that edits rules.

#include <utility>

#include "core/graph/graph.h"

namespace linkrec {
namespace {

// A node that is hidden and has no texts in hide_reasons_ has the empty reason alone. Beside other
// reasons, the empty one is this text, which no real reason can be.
constexpr std::string_view kEmptyReason = "\t";

}  // namespace

std::vector<std::string> Graph::ReasonsForHiding(NodeId node) const {
  std::vector<std::string> reasons = hide_reasons_.TextsOf(node);
  if (reasons.empty() && IsHidden(node)) return {""};
  if (!reasons.empty() && reasons[0] == kEmptyReason) reasons[0].clear();
  return reasons;
}

bool Graph::SetHidden(NodeId node, std::string_view reason, bool hidden) {
  const bool has_texts = hide_reasons_.Count(node) > 0;
  if (!has_texts && reason.empty()) return names_.SetFlag(node, NameTable::kHidden, hidden);
  if (!has_texts && !hidden) return false;
  if (!has_texts && IsHidden(node)) hide_reasons_.Add(node, kEmptyReason);
  if (reason.empty()) reason = kEmptyReason;
  const bool changed =
      hidden ? hide_reasons_.Add(node, reason) : hide_reasons_.Remove(node, reason);
  names_.SetFlag(node, NameTable::kHidden, hide_reasons_.Count(node) > 0);
  if (hide_reasons_.Count(node) == 1) hide_reasons_.Remove(node, kEmptyReason);
  return changed;
}

bool Graph::SetRuleOfOne(NodeId node, const RuleEdit& edit) {
  if (edit.kind == RuleKind::kHidden) return SetHidden(node, edit.text, !edit.undo);
  if (edit.kind == RuleKind::kPrivateFollows)
    return names_.SetFlag(node, NameTable::kPrivateFollows, !edit.undo);
  TextSets& blocked = attributes_.Define(edit.attribute, AttributeKind::kText).blocked;
  return edit.undo ? blocked.Remove(node, edit.text) : blocked.Add(node, edit.text);
}

NodePair Graph::AsStored(RuleKind kind, NodePair pair) const {
  const bool swaps = kind == RuleKind::kUnfollowed && undirected_ && pair.source > pair.target;
  return swaps ? NodePair{pair.target, pair.source} : pair;
}

EditCounts Graph::Apply(const std::vector<RuleEdit>& edits) {
  const size_t old_count = node_count();
  std::vector<NodeId> changed;
  std::array<std::vector<LinkEdit>, kPairRules.size()> pairs;
  for (const RuleEdit& edit : edits) {
    const auto number = [&](const std::string& name) {
      return edit.undo ? names_.Find(name) : names_.Intern(name, NameTable::kOnlyInRules);
    };
    const NodeId node = number(edit.node);
    const NodeId other = IsPairRule(edit.kind) ? number(edit.other) : node;
    if (node == kNoNode || other == kNoNode) continue;
    if (!IsPairRule(edit.kind)) {
      if (SetRuleOfOne(node, edit)) changed.push_back(node);
      continue;
    }
    // The news of a request may come after that of its acceptance.
    if (edit.kind == RuleKind::kRequested && node < old_count && HasLink(node, other)) continue;
    const auto [source, target] = AsStored(edit.kind, {node, other});
    pairs[IndexOf(edit.kind)].push_back(
        {source, target, edit.undo ? LinkEdit::kRemoval : edit.until});
  }
  hide_reasons_.Settle();
  attributes_.Settle();
  MakeRoomFrom(old_count);
  uint64_t changes = changed.size();
  popularity_.Update(*this, std::move(changed));
  for (size_t kind = 0; kind < pairs.size(); ++kind) {
    changes += rules_[kind].Apply(std::move(pairs[kind]), node_count());
  }
  return {.added = changes, .unchanged = edits.size() - changes};
}

void Graph::ClearRequestsFor(std::span<const LinkEdit> edits) {
  PairRules& requested = rules_[IndexOf(RuleKind::kRequested)];
  if (requested.size() == 0) return;
  std::vector<LinkEdit> granted;
  const auto clear = [&](NodeId from, NodeId to) {
    if (requested.From(from).Contains(to)) granted.push_back(LinkEdit::Removal(from, to));
  };
  for (const LinkEdit& edit : edits) {
    if (edit.removes()) continue;
    clear(edit.source, edit.target);
    if (undirected_) clear(edit.target, edit.source);
  }
  requested.Apply(std::move(granted), node_count());
}

}  // namespace linkrec
