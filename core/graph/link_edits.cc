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

}  // namespace linkrec
