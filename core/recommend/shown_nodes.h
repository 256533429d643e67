#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// The nodes that the earlier pages of a list have shown. Scores change between pages, so this set,
// and not an offset, is what a page token must carry.
//
// A new node can take a deleted node's number, so each node is kept with its arrival, which is
// never repeated. That also holds if a later page comes from a replica that is behind. Not
// thread-safe.
class ShownNodes {
 public:
  // Accepts any bytes, and reads at most kMaxPagedSuggestions nodes from them. No bytes give the
  // empty set.
  static ShownNodes Decode(std::string_view bytes);
  std::string Encode() const;

  // The node must have a name in the graph.
  void Add(const Graph& graph, NodeId node);

  // Counts the nodes that have been deleted since they were shown, too.
  size_t size() const { return nodes_.size(); }

  // Returns the shown nodes that this state of the graph has, in ascending order.
  std::vector<NodeId> In(const Graph& graph) const;

 private:
  struct Shown {
    NodeId node;
    uint64_t arrival;
  };

  std::vector<Shown> nodes_;
};

}  // namespace linkrec
