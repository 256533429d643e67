#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/pool.h"
#include "core/recommend/answerer.h"
#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/formulas/two_hop_walk.h"

namespace linkrec {

// Answers top-L and pair questions by any scorer. Any node may be kNoNode. Thread-safe.
class Recommender {
 public:
  Recommender();

  // Best first; shorter than `length`, which is at least 1, only if the filter allows too few.
  std::vector<Suggestion> Recommend(const Graph& graph, const Answerer& answerer, NodeId source,
                                    const CandidateFilter& filter, size_t length);

  // The same, but chosen from `candidates` alone, which has no node twice.
  std::vector<Suggestion> Rank(const Graph& graph, const Answerer& answerer, NodeId source,
                               std::vector<NodeId> candidates, const CandidateFilter& filter,
                               size_t length);

  // See SimilarList.
  std::vector<Suggestion> Similar(const Graph& graph, NodeId node, const CandidateFilter& filter,
                                  size_t length);

  // Recommend with the usual filter, and only the nodes.
  std::vector<NodeId> TopNodes(const Graph& graph, const Answerer& answerer, NodeId source,
                               size_t length, bool follow_backs = true);

  // One estimate for each of the targets, none of which is the source.
  std::vector<Estimate> Predict(const Graph& graph, const Answerer& answerer, NodeId source,
                                std::span<const NodeId> targets);

  // For a node paired with itself, a link that can never exist.
  static Estimate Impossible(const Answerer& answerer);

 private:
  Pool<TwoHopWalk> walks_;
  Pool<Neighborhood> neighborhoods_;
  Pool<NodeSums> sums_;
};

}  // namespace linkrec
