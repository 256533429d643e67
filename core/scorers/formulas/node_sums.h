#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// Keeps a sum of positive terms for each node, in a dense array that is reused. Starting over costs
// time only for the nodes that were touched, not for the whole graph. It is not thread-safe.
class NodeSums {
 public:
  // Sets all sums to 0. At most `terms` terms may be added before the next call.
  void Reset(size_t node_count, size_t terms) {
    if (!std::exchange(drained_, false)) {
      for (const NodeId node : touched()) sums_[node] = 0;
    }
    count_ = 0;
    sums_.resize(std::max(sums_.size(), node_count));
    touched_.resize(std::max(touched_.size(), std::min(terms, node_count) + 1));
  }

  // Adds term_of(node) to each node's sum. The loop has no branch, because the processor cannot
  // predict whether a node is new.
  template <typename TermOf>
  void Add(std::span<const NodeId> nodes, TermOf term_of) {
    double* const sums = sums_.data();
    NodeId* end = touched_.data() + count_;
    for (const NodeId node : nodes) {
      const double term = term_of(node);
      *end = node;
      end += std::bit_cast<uint64_t>(sums[node]) == 0 ? 1 : 0;
      sums[node] += term;
    }
    count_ = end - touched_.data();
  }

  void Add(NodeId node, double term) {
    Add({&node, 1}, [=](NodeId) { return term; });
  }

  // Sets the node's sum to 0. Nothing may be added between this and the next Reset.
  void Drop(NodeId node) { sums_[node] = 0; }

  // Moves the sums of the touched nodes to `into`, in their order, which spares Reset its pass.
  // Nothing may be added between this and the next Reset.
  void Drain(double* into) {
    for (const NodeId node : touched()) *into++ = std::exchange(sums_[node], 0);
    drained_ = true;
  }

  // Returns 0 for a node that got no term.
  double operator[](NodeId node) const { return sums_[node]; }

  // Returns the nodes that got a term, in the order in which they got their first.
  std::span<const NodeId> touched() const { return {touched_.data(), count_}; }

 private:
  std::vector<double> sums_;
  // This has one spare entry, because Add writes each node before it knows whether it is new.
  std::vector<NodeId> touched_;
  size_t count_ = 0;
  bool drained_ = false;
};

}  // namespace linkrec
