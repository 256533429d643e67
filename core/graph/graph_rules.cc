// The part of Graph that edits rules.

#include <utility>

#include "core/graph/graph.h"

namespace linkrec {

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

}  // namespace linkrec
