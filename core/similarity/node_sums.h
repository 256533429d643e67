#pragma once

#include <span>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// A sum of positive terms for each node, in a dense array that is reused: starting over costs as
// much as the nodes that were touched, not as much as the graph.
template <typename Number>
class NodeSums {
 public:
  void Reset(size_t node_count) {
    for (const NodeId node : touched()) sums_[node] = 0;
    count_ = 0;
    if (sums_.size() < node_count) {
      sums_.resize(node_count);
      touched_.resize(node_count + 1);
    }
  }

  // Has no branch: whether a node is new is too hard to predict.
  void Add(NodeId node, Number term) {
    Number& sum = sums_[node];
    touched_[count_] = node;
    count_ += sum == 0 ? 1 : 0;
    sum += term;
  }

  Number operator[](NodeId node) const { return sums_[node]; }

  // The nodes whose sum is not 0, in the order in which they were first touched.
  std::span<const NodeId> touched() const { return {touched_.data(), count_}; }

 private:
  std::vector<Number> sums_;
  std::vector<NodeId> touched_;  // with one spare entry, for Add to write to
  size_t count_ = 0;
};

}  // namespace linkrec
