#include "core/recommend/ranker_lists.h"

#include <algorithm>
#include <cmath>

#include "core/recommend/candidate_pool.h"
#include "core/recommend/top_list.h"

namespace linkrec {
namespace {

// This is taken off the log-odds of a node that nobody vouches for. It puts the node below all
// others, even in a list where no link is likely.
constexpr float kUnvouchedPenalty = 10;

bool IsHeldBack(NodeId node, const Neighborhood& neighborhood) {
  return node != kNoNode && neighborhood.graph().HasLinks(node) && !neighborhood.IsVouchedFor(node);
}

Estimate EstimateOf(NodeId node, double log_odds, const Neighborhood& neighborhood) {
  return {.score = log_odds,
          .probability = 1 / (1 + std::exp(-log_odds)),
          .cut = neighborhood.cut(),
          .held_back = IsHeldBack(node, neighborhood)};
}

Origin OriginOf(NodeId node, const Neighborhood& neighborhood) {
  if (neighborhood.Reaches(node)) return Origin::kNetwork;
  return neighborhood.kinship().Reaches(node) ? Origin::kAttributes : Origin::kPopular;
}

Eigen::VectorXf LogOdds(const Ranker& ranker, const Neighborhood& neighborhood,
                        std::span<const NodeId> targets) {
  Network::Pass pass;
  ranker.network.Forward(PairFeatures(neighborhood, targets), pass);
  ranker.calibration.Apply(pass);
  // A node of which nothing is known is no likelier than one drawn at random.
  const Graph& graph = neighborhood.graph();
  const float at_random = std::log(0.1 * (graph.link_count() + 1) / (graph.pair_count() + 1));
  for (size_t i = 0; i < targets.size(); ++i) {
    if (neighborhood.MayBeJudged(targets[i])) continue;
    pass.log_odds[i] = std::min(pass.log_odds[i], at_random) -
                       (IsHeldBack(targets[i], neighborhood) ? kUnvouchedPenalty : 0);
  }
  return std::move(pass.log_odds);
}

}  // namespace

std::vector<Suggestion> RankerList(const Ranker& ranker, const Neighborhood& neighborhood,
                                   const CandidateFilter& filter, size_t length, size_t depth) {
  std::vector<Suggestion> list;
  std::vector<NodeId> pool;
  for (const Candidate& candidate : CandidatePool(neighborhood, filter, length)) {
    pool.push_back(candidate.node);
  }
  const Eigen::VectorXf log_odds = LogOdds(ranker, neighborhood, pool);
  TopList top(neighborhood.graph(), filter, depth);
  for (size_t i = 0; i < pool.size(); ++i) top.Offer(pool[i], log_odds[i]);
  for (const auto& [node, score] : std::move(top).Take()) {
    list.push_back({node, EstimateOf(node, score, neighborhood), OriginOf(node, neighborhood)});
  }
  return list;
}

std::vector<Estimate> RankerEstimates(const Ranker& ranker, const Neighborhood& neighborhood,
                                      std::span<const NodeId> targets) {
  std::vector<Estimate> estimates;
  for (const float log_odds : LogOdds(ranker, neighborhood, targets)) {
    estimates.push_back(EstimateOf(targets[estimates.size()], log_odds, neighborhood));
  }
  return estimates;
}

}  // namespace linkrec
