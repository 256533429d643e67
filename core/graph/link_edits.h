// Applying edits to neighbour lists, in time that grows with the edits and not with the graph.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/graph/cow_array.h"
#include "core/graph/neighbor_list.h"
#include "core/graph/types.h"

namespace linkrec {

// One list for each node.
using NeighborLists = CowArray<NeighborList, 6>;

// Both sorts are stable. All nodes are below `node_count`.
void SortBySource(std::vector<LinkEdit>& edits, size_t node_count);
void SortByLink(std::vector<LinkEdit>& edits, size_t node_count);

// Calls visit(span) for each stretch of edits that have the same `end`.
template <typename Visit>
void ForEachGroup(std::span<LinkEdit> edits, NodeId LinkEdit::*end, Visit visit) {
  while (!edits.empty()) {
    size_t count = 1;
    while (count < edits.size() && edits[count].*end == edits[0].*end) ++count;
    visit(edits.first(count));
    edits = edits.subspan(count);
  }
}

// Replaces the edits by at most one for each link, sorted by link. `outcome` gets a link's edits in
// their order, and returns the time for the one that replaces them, or nothing for none.
template <typename Outcome>
void ReduceByLink(std::vector<LinkEdit>& edits, size_t node_count, Outcome outcome) {
  SortByLink(edits, node_count);
  size_t kept = 0;
  ForEachGroup(edits, &LinkEdit::source, [&](std::span<LinkEdit> of_source) {
    ForEachGroup(of_source, &LinkEdit::target, [&](std::span<LinkEdit> history) {
      const NodePair link{history[0].source, history[0].target};
      if (const std::optional<Time> time = outcome(history))
        edits[kept++] = {link.source, link.target, *time};
    });
  });
  edits.resize(kept);
}

// Turns edits that are sorted by link into those of the opposite direction, sorted too.
void Reverse(std::vector<LinkEdit>& edits, size_t node_count, bool keep_times);

// `edits` are sorted by link, at most one for each. Appends their sources to `edited`, if given.
void EditLists(NeighborLists& lists, std::span<LinkEdit> edits,
               std::vector<NodeId>* edited = nullptr);

// Does the same with the edits' reverses, which get no times.
void EditReversedLists(NeighborLists& lists, std::vector<LinkEdit> edits, size_t node_count,
                       std::vector<NodeId>* edited = nullptr);

}  // namespace linkrec
