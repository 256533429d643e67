#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/pool.h"
#include "core/recommend/answerer.h"
#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/formulas/two_hop_walk.h"
#include "core/scorers/ranker/influences.h"

namespace linkrec {

// Computes lists and estimates of pairs with any scorer. It owns the scratch space that this needs,
// and is thread-safe. Any source or target may be kNoNode, which stands for a node without links.
// An answerer for the ranker must have been chosen for the very graph that is passed with it.
class Recommender {
 public:
  Recommender();

  // Returns the best `length` nodes, best first, or fewer if the filter allows too few. `length`
  // must be at least 1.
  std::vector<Suggestion> Recommend(const Graph& graph, const Answerer& answerer, NodeId source,
                                    const CandidateFilter& filter, size_t length);

  // Returns the best `depth` nodes, but for the ranker no more than its candidates for a list of
  // `length`. They lack pi's probability.
  std::vector<Suggestion> Shortlist(const Graph& graph, const Answerer& answerer, NodeId source,
                                    const CandidateFilter& filter, size_t length, size_t depth);

  // Like Shortlist, but chooses from `candidates` alone, in which no node may appear twice.
  std::vector<Suggestion> Rank(const Graph& graph, const Answerer& answerer, NodeId source,
                               std::vector<NodeId> candidates, const CandidateFilter& filter,
                               size_t depth);

  // Gives the suggestions pi's probability, if the answerer adds it.
  static void AddPiProbabilities(const Graph& graph, const Answerer& answerer, NodeId source,
                                 std::span<Suggestion> list);

  // Returns how each kind of evidence moves the score of one target, if the ranker answers.
  std::vector<Influence> Influences(const Answerer& answerer, NodeId source,
                                    const CandidateFilter& filter, NodeId target);

  // Returns the nodes most like `node`, as SimilarList defines them.
  std::vector<Suggestion> Similar(const Graph& graph, NodeId node, const CandidateFilter& filter,
                                  size_t length);

  // Returns only the nodes of the list that Recommend gives under the graph's own rules.
  std::vector<NodeId> TopNodes(const Graph& graph, const Answerer& answerer, NodeId source,
                               size_t length, bool follow_backs = true);

  // Returns one estimate for each of the targets, none of which may be the source.
  std::vector<Estimate> Predict(const Graph& graph, const Answerer& answerer, NodeId source,
                                std::span<const NodeId> targets);

  // Returns the estimate for a node paired with itself, which is a link that can never exist.
  static Estimate Impossible(const Answerer& answerer);

 private:
  Pool<TwoHopWalk> walks_;
  Pool<Neighborhood> neighborhoods_;
  Pool<NodeSums> sums_;
};

}  // namespace linkrec
