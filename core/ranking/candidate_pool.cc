#include "core/ranking/candidate_pool.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/ranking/top_list.h"

namespace linkrec {
namespace {

struct Quota {
  Signal signal;
  size_t count;
};

constexpr auto kQuotas = std::to_array<Quota>({
    {kOutOutShare, 80},
    {kCoFollow, 80},
    {kPiAll, 40},
    {kCloseFollow, 30},
    {kPeerFollow, 25},
    {kPi, 25},
    {kRecentShare, 25},
    {kOutInShare, 20},
    {kInOutShare, 20},
});
constexpr size_t kFollowers = 100;
constexpr size_t kPopular = 30;
constexpr size_t kUsualLength = 100;

}  // namespace

std::vector<Candidate> CandidatePool(const FeatureSources& sources,
                                     const Neighborhood& neighborhood,
                                     const CandidateFilter& filter, size_t length) {
  const Graph& graph = sources.graph;
  const size_t scale = (length + kUsualLength - 1) / kUsualLength;
  std::vector<Candidate> pool;
  const auto add_best = [&](size_t count, auto value_of) {
    TopList top(graph, filter, scale * count);
    for (size_t i = 0; i < neighborhood.nodes().size(); ++i) {
      const Evidence& evidence = neighborhood.evidence()[i];
      const float value = value_of(neighborhood.nodes()[i], evidence);
      if (value > 0 && evidence[kFollowedBySource] == 0) top.Offer(neighborhood.nodes()[i], value);
    }
    uint32_t rank = 0;
    for (const Ranked& best : std::move(top).Take()) pool.push_back({best.node, rank++});
  };
  for (const Quota& quota : kQuotas) {
    if (neighborhood.best()[quota.signal] == 0) continue;
    add_best(quota.count, [&](NodeId, const Evidence& evidence) { return evidence[quota.signal]; });
  }
  // The newest followers, or without times the closest.
  add_best(kFollowers, [&](NodeId node, const Evidence& evidence) -> float {
    if (evidence[kFollowsSource] == 0) return 0;
    if (!sources.profiles.timed()) return 1 + evidence.segment<4>(kOutOutShare).sum();
    return 1 / (1 + sources.profiles.Age(graph, node, neighborhood.source()));
  });

  uint32_t rank = 0;
  for (const NodeId node : sources.profiles.trending()) {
    // The profiles can be newer than the graph.
    if (rank < kPopular && node < graph.node_count() && filter.Allows(node)) {
      pool.push_back({node, rank++});
    }
  }
  rank = 0;
  for (const NodeId node : MostFollowed(graph, filter, kPopular)) pool.push_back({node, rank++});

  const auto keep_best_of_each = [&] {
    std::ranges::sort(pool, {}, [](const Candidate& c) { return std::tuple(c.node, c.rank); });
    pool.erase(std::ranges::unique(pool, {}, &Candidate::node).begin(), pool.end());
  };
  keep_best_of_each();
  if (pool.size() < scale * kUsualLength) {
    rank = 0;
    for (const NodeId node : MostFollowed(graph, filter, scale * kUsualLength)) {
      pool.push_back({node, rank++});
    }
    keep_best_of_each();
  }
  return pool;
}

}  // namespace linkrec
