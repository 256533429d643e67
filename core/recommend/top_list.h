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

// Keeps the best `length` of the allowed candidates offered to it: by strength, then in the order
// of Graph::MoreFollowed. Most candidates lose to the weakest one kept, at the cost of one
// comparison, so only the few others are put to the filter.
class TopList {
 public:
  // `length` is at least 1. The graph and the filter must outlive the list.
  TopList(const Graph& graph, const CandidateFilter& filter, size_t length)
      : better_{graph}, filter_(filter), length_(length) {
    heap_.reserve(length);
  }

  // Each node at most once.
  void Offer(NodeId node, double strength) {
    if (strength >= weakest_) Consider({node, strength});
  }

  // Best first.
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
  std::vector<Ranked> heap_;                                   // the weakest in front
  double weakest_ = -std::numeric_limits<double>::infinity();  // until the heap is full
};

// The `count` most-followed nodes that the filter allows, best first; `count` is at least 1.
inline std::vector<NodeId> MostFollowed(const Graph& graph, const CandidateFilter& filter,
                                        size_t count) {
  std::vector<NodeId> nodes;
  graph.ForEachByPopularity([&](NodeId node) {
    if (filter.Allows(node)) nodes.push_back(node);
    return nodes.size() < count;
  });
  return nodes;
}

}  // namespace linkrec
