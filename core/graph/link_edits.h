// Ordering of edits, in time that grows with the edits and not with the graph.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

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

}  // namespace linkrec
