// The encoding has two varints for each node, in ascending order of the nodes: its number less the
// previous node's, and its arrival less its number. The second is 0 until a number is reused.

#include "core/recommend/shown_nodes.h"

#include <algorithm>
#include <utility>

#include "core/base/bytes.h"
#include "core/base/limits.h"

namespace linkrec {

ShownNodes ShownNodes::Decode(std::string_view bytes) {
  ShownNodes shown;
  NodeId node = 0;
  for (ByteReader reader(bytes); reader.remaining() > 0 && shown.size() < kMaxPagedSuggestions;) {
    node += reader.Varint();
    shown.nodes_.push_back({node, node + reader.Varint()});
  }
  return shown;
}

std::string ShownNodes::Encode() const {
  std::vector<Shown> sorted = nodes_;
  std::ranges::sort(sorted, {}, &Shown::node);
  std::string bytes;
  NodeId previous = 0;
  for (const auto& [node, arrival] : sorted) {
    PutVarint(bytes, node - std::exchange(previous, node));
    PutVarint(bytes, arrival - node);
  }
  return bytes;
}

void ShownNodes::Add(const Graph& graph, NodeId node) {
  nodes_.push_back({node, graph.names().Arrival(node)});
}

std::vector<NodeId> ShownNodes::In(const Graph& graph) const {
  const NameTable& names = graph.names();
  std::vector<NodeId> present;
  for (const auto& [node, arrival] : nodes_) {
    if (names.HasArrival(node, arrival)) present.push_back(node);
  }
  std::ranges::sort(present);
  return present;
}

}  // namespace linkrec
