#include "core/graph/rules.h"

#include <utility>

namespace linkrec {

PairRules::PairRules(NeighborLists from) : from_(std::move(from)) {
  std::vector<LinkEdit> pairs;
  from_.ForEachUnshared({}, [&](NodeId source) {
    from_[source].ForEach([&](NodeId target) { pairs.push_back({source, target}); });
  });
  size_ = pairs.size();
  to_.Grow(from_.size());
  EditReversedLists(to_, std::move(pairs), from_.size());
}

uint64_t PairRules::Apply(std::vector<LinkEdit> edits, size_t node_count) {
  if (edits.empty()) return 0;
  uint64_t changes = 0;
  ReduceByLink(edits, node_count, [&](std::span<const LinkEdit> history) -> std::optional<Time> {
    const Time before =
        From(history[0].source).Find(history[0].target).value_or(LinkEdit::kRemoval);
    Time now = before;
    for (const LinkEdit& edit : history)
      changes += std::exchange(now, edit.time) != edit.time ? 1 : 0;
    if (now == before) return std::nullopt;
    size_ += (before == LinkEdit::kRemoval ? 1 : 0) - (now == LinkEdit::kRemoval ? 1 : 0);
    return now;
  });
  from_.Grow(node_count);
  to_.Grow(node_count);
  EditLists(from_, edits);
  EditReversedLists(to_, std::move(edits), node_count);
  return changes;
}

}  // namespace linkrec
