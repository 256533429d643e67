#include "core/graph/link_edits.h"

#include <algorithm>
#include <numeric>

#include "core/base/limits.h"
#include "core/base/priority.h"

namespace linkrec {

namespace {

// Below this share of the nodes, comparing edits is quicker than counting them by node.
constexpr size_t kCountingShare = 8;

// Returns for each node the index at which its edits would begin, if they were sorted by that end.
// The last entry is the count of all.
std::vector<size_t> Beginnings(std::span<const LinkEdit> edits, NodeId LinkEdit::*end,
                               size_t node_count) {
  std::vector<size_t> beginnings(node_count + 1);
  for (const LinkEdit& edit : edits) ++beginnings[edit.*end + 1];
  std::partial_sum(beginnings.begin(), beginnings.end(), beginnings.begin());
  return beginnings;
}

// Moves one field of the edits to where it would be if they were sorted by source.
template <typename Field>
void SortField(std::span<LinkEdit> edits, Field LinkEdit::*field, std::vector<size_t> next) {
  std::vector<Field> sorted(edits.size());
  for (const LinkEdit& edit : edits) sorted[next[edit.source]++] = edit.*field;
  for (size_t i = 0; i < edits.size(); ++i) edits[i].*field = sorted[i];
}

}  // namespace

// The fields move one at a time, as a second copy of an import would double its memory.
void SortBySource(std::vector<LinkEdit>& edits, size_t node_count) {
  if (std::ranges::is_sorted(edits, {}, &LinkEdit::source)) return;
  if (edits.size() < node_count / kCountingShare) {
    std::ranges::stable_sort(edits, {}, &LinkEdit::source);
    return;
  }
  const std::vector<size_t> beginnings = Beginnings(edits, &LinkEdit::source, node_count);
  SortField(edits, &LinkEdit::target, beginnings);
  if (std::ranges::adjacent_find(edits, std::not_equal_to(), &LinkEdit::time) != edits.end())
    SortField(edits, &LinkEdit::time, beginnings);
  for (NodeId node = 0; node < node_count; ++node) {
    for (size_t i = beginnings[node]; i < beginnings[node + 1]; ++i) edits[i].source = node;
  }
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
    GiveWayAt(group[0].source);
    NeighborList& list = lists.Edit(group[0].source);
    list = list.With(group);
    if (edited != nullptr) edited->push_back(group[0].source);
  });
}

void EditReversedLists(NeighborLists& lists, std::vector<LinkEdit> edits, size_t node_count,
                       std::vector<NodeId>* edited) {
  if (edits.size() < node_count / kCountingShare) {
    Reverse(edits, node_count, /*keep_times=*/false);
    return EditLists(lists, edits, edited);
  }
  // Each edit shrinks to its source and one bit, so that the others are freed before the lists
  // grow.
  constexpr NodeId kRemoves = NodeId{1} << 31;
  static_assert(kMaxNodes <= kRemoves);
  std::vector<size_t> next = Beginnings(edits, &LinkEdit::target, node_count);
  std::vector<NodeId> sources(edits.size());
  for (const LinkEdit& edit : edits)
    sources[next[edit.target]++] = edit.source | (edit.removes() ? kRemoves : 0);
  edits = std::vector<LinkEdit>();
  for (size_t node = 0, begin = 0; node < node_count; begin = next[node++]) {
    edits.clear();
    for (const NodeId source : std::span(sources).subspan(begin, next[node] - begin)) {
      edits.push_back({static_cast<NodeId>(node), source & ~kRemoves,
                       (source & kRemoves) != 0 ? LinkEdit::kRemoval : kNoTime});
    }
    EditLists(lists, edits, edited);
  }
}

}  // namespace linkrec
