#include "core/ranking/ranker_lists.h"

#include <cmath>

#include "core/ranking/candidate_pool.h"
#include "core/ranking/top_list.h"

namespace linkrec {
namespace {

Estimate EstimateOf(double log_odds) {
  return {.score = log_odds, .probability = 1 / (1 + std::exp(-log_odds))};
}

Eigen::VectorXf LogOdds(const FeatureSources& sources, const Network& network,
                        const Neighborhood& neighborhood, std::span<const NodeId> targets) {
  Network::Pass pass;
  network.Forward(PairFeatures(sources, neighborhood, targets), pass);
  return std::move(pass.log_odds);
}

}  // namespace

std::vector<Suggestion> RankerList(const FeatureSources& sources, const Network& network,
                                   const Neighborhood& neighborhood, const CandidateFilter& filter,
                                   size_t length) {
  std::vector<Suggestion> list;
  if (neighborhood.source() == kNoNode) {
    const std::vector<NodeId> popular = MostFollowed(sources.graph, filter, length);
    const Eigen::VectorXf log_odds = LogOdds(sources, network, neighborhood, popular);
    for (size_t i = 0; i < popular.size(); ++i) {
      list.push_back({popular[i], EstimateOf(log_odds[i]), Origin::kPopular});
    }
    return list;
  }
  std::vector<NodeId> pool;
  for (const Candidate& candidate : CandidatePool(sources, neighborhood, filter, length)) {
    pool.push_back(candidate.node);
  }
  const Eigen::VectorXf log_odds = LogOdds(sources, network, neighborhood, pool);
  TopList top(sources.graph, filter, length);
  for (size_t i = 0; i < pool.size(); ++i) top.Offer(pool[i], log_odds[i]);
  for (const auto& [node, score] : std::move(top).Take()) {
    list.push_back({node, EstimateOf(score),
                    neighborhood.Reaches(node) ? Origin::kNetwork : Origin::kPopular});
  }
  return list;
}

std::vector<Estimate> RankerEstimates(const FeatureSources& sources, const Network& network,
                                      const Neighborhood& neighborhood,
                                      std::span<const NodeId> targets) {
  std::vector<Estimate> estimates;
  for (const float log_odds : LogOdds(sources, network, neighborhood, targets)) {
    estimates.push_back(EstimateOf(log_odds));
  }
  return estimates;
}

}  // namespace linkrec
