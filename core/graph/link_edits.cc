#include "core/graph/link_edits.h"

#include <algorithm>
#include <numeric>

namespace linkrec {

void SortBySource(std::vector<LinkEdit>& edits, size_t node_count) {
  if (std::ranges::is_sorted(edits, {}, &LinkEdit::source)) return;
  if (edits.size() < node_count / 8) {
    std::ranges::stable_sort(edits, {}, &LinkEdit::source);
    return;
  }
  std::vector<size_t> next(node_count + 1);
  for (const LinkEdit& edit : edits) ++next[edit.source + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<LinkEdit> sorted(edits.size());
  for (const LinkEdit& edit : edits) sorted[next[edit.source]++] = edit;
  edits = std::move(sorted);
}

void SortByLink(std::vector<LinkEdit>& edits, size_t node_count) {
  SortBySource(edits, node_count);
  ForEachGroup(edits, &LinkEdit::source, [](std::span<LinkEdit> group) {
    if (!std::ranges::is_sorted(group, {}, &LinkEdit::target)) {
      std::ranges::stable_sort(group, {}, &LinkEdit::target);
    }
  });
}

void Reverse(std::vector<LinkEdit>& edits, size_t node_count, bool keep_times) {
  for (LinkEdit& edit : edits) {
    std::swap(edit.source, edit.target);
    if (!keep_times && !edit.removes()) edit.time = kNoTime;
  }
  SortBySource(edits, node_count);  // stable, so each group's targets still ascend
}

void EditLists(NeighborLists& lists, std::span<LinkEdit> edits, std::vector<NodeId>* edited) {
  ForEachGroup(edits, &LinkEdit::source, [&](std::span<LinkEdit> group) {
    NeighborList& list = lists.Edit(group[0].source);
    list = list.With(group);
    if (edited != nullptr) edited->push_back(group[0].source);
  });
}

}  // namespace linkrec
