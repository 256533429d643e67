#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "core/graph/graph.h"
#include "core/recommend/candidate_filter.h"

namespace linkrec {

struct Ranked {
  NodeId node;
  double strength;
};

// Keeps the best `length` of the allowed candidates offered to it, ordered by strength and then by
// Graph::MoreFollowed. Most candidates lose to the weakest one kept, at the cost of one comparison,
// so the filter is asked about few. It is not thread-safe.
class TopList {
 public:
  // `length` is at least 1. The graph and the filter must outlive the list.
  TopList(const Graph& graph, const CandidateFilter& filter, size_t length)
      : better_{graph}, filter_(filter), length_(length) {
    heap_.reserve(length);
  }

  // No node may be offered twice.
  void Offer(NodeId node, double strength) {
    if (strength >= weakest_) Consider({node, strength});
  }

  // Returns the candidates that were kept, best first.
  std::vector<Ranked> Take() && {
    std::ranges::sort_heap(heap_, better_);
    return std::move(heap_);
  }

 private:
  struct Better {
    bool operator()(const Ranked& a, const Ranked& b) const {
      if (a.strength != b.strength) return a.strength > b.strength;
      return graph.MoreFollowed(a.node, b.node);
    }
    const Graph& graph;
  };

  void Consider(Ranked candidate) {
    const bool full = heap_.size() == length_;
    if ((full && !better_(candidate, heap_.front())) || !filter_.Allows(candidate.node)) return;
    if (full) {
      std::ranges::pop_heap(heap_, better_);
      heap_.pop_back();
    }
    heap_.push_back(candidate);
    std::ranges::push_heap(heap_, better_);
    if (heap_.size() == length_) weakest_ = heap_.front().strength;
  }

  Better better_;
  const CandidateFilter& filter_;
  size_t length_;
  // The weakest candidate is at the front of this heap.
  std::vector<Ranked> heap_;
  // The strength of that candidate, once the heap is full.
  double weakest_ = -std::numeric_limits<double>::infinity();
};

}  // namespace linkrec
