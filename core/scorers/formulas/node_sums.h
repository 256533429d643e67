#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// A sum of positive terms for each node, in a dense array that is reused: starting over costs as
// much as the nodes that were touched, not as much as the graph.
class NodeSums {
 public:
  // At most `terms` will be added.
  void Reset(size_t node_count, size_t terms) {
    for (const NodeId node : touched()) sums_[node] = 0;
    count_ = 0;
    sums_.resize(std::max(sums_.size(), node_count));
    touched_.resize(std::max(touched_.size(), std::min(terms, node_count) + 1));
  }

  // Adds term_of(node) for each. Has no branch: whether a node is new is too hard to predict.
  template <typename TermOf>
  void Add(std::span<const NodeId> nodes, TermOf term_of) {
    double* const sums = sums_.data();
    NodeId* end = touched_.data() + count_;
    for (const NodeId node : nodes) {
      *end = node;
      end += std::bit_cast<uint64_t>(sums[node]) == 0 ? 1 : 0;
      sums[node] += term_of(node);
    }
    count_ = end - touched_.data();
  }

  void Add(NodeId node, double term) {
    Add({&node, 1}, [=](NodeId) { return term; });
  }

  // Makes the sum 0. Nothing may be added afterwards.
  void Drop(NodeId node) { sums_[node] = 0; }

  double operator[](NodeId node) const { return sums_[node]; }

  // The nodes that got a term, in the order in which they got their first.
  std::span<const NodeId> touched() const { return {touched_.data(), count_}; }

 private:
  std::vector<double> sums_;
  std::vector<NodeId> touched_;  // with one spare entry, for Add to write to
  size_t count_ = 0;
};

}  // namespace linkrec
