#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// Calls visit(other, is in `out`, is in `in`), ascending, for the nodes of two ascending lists.
template <typename Visit>
void ForEachTie(std::span<const NodeId> out, std::span<const NodeId> in, Visit visit) {
  for (size_t o = 0, i = 0; o < out.size() || i < in.size();) {
    const NodeId followed = o < out.size() ? out[o] : kNoNode;
    const NodeId follower = i < in.size() ? in[i] : kNoNode;
    visit(std::min(followed, follower), followed <= follower, follower <= followed);
    o += followed <= follower ? 1 : 0;
    i += follower <= followed ? 1 : 0;
  }
}

// Lists the nodes that are linked to a node in either direction. Holds buffers, so one scanner
// serves one loop at a time.
class TieScanner {
 public:
  // Calls visit(other, node follows other, other follows node), ascending.
  template <typename Visit>
  void ForEach(const Graph& graph, NodeId node, Visit visit) {
    if (graph.undirected()) {
      graph.Out(node).ForEach([&](NodeId other) { visit(other, true, true); });
      return;
    }
    ForEachTie(graph.Out(node).Flatten(out_), graph.In(node).Flatten(in_), visit);
  }

 private:
  std::vector<NodeId> out_;
  std::vector<NodeId> in_;
};

}  // namespace linkrec
