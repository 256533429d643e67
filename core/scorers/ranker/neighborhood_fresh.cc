// The part of Neighborhood that walks along the newest links of each node.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/scorers/ranker/allowance.h"
#include "core/scorers/ranker/neighborhood.h"

namespace linkrec {
namespace {

// The walk leaves the source along this many of its newest links in each direction.
constexpr size_t kFreshMiddles = 64;
// It goes on from each middle node along at most this many.
constexpr size_t kFreshSteps = 32;
// Older links are not walked from a middle node.
constexpr float kOldestStep = 0.3F;
constexpr int32_t kSimilarNodes = 30;
constexpr size_t kThirdHopSteps = 16;

// Calls visit(other node, freshness) for up to `most` of the newest links.
template <typename Visit>
void ForNewest(const TimeList& links, const LinkClock& clock, size_t most, float oldest,
               Visit visit) {
  for (size_t rank = 0; rank < std::min(most, links.size()); ++rank) {
    const FloatRow& weights = clock.Weights(links[rank].time);
    if (weights[LinkClock::kAge] >= oldest) return;
    visit(links[rank].target, weights[LinkClock::kFreshness]);
  }
}

}  // namespace

void Neighborhood::FreshSecondHop(const Recency& recency) {
  const RecentLinks& links = recency.links();
  const LinkClock& clock = recency.clock();
  const auto walk_on = [&](const TimeList& from_middle, float first_freshness, Signal fresh,
                           Signal both_fresh) {
    ForNewest(from_middle, clock, kFreshSteps, kOldestStep, [&](NodeId node, float freshness) {
      const size_t place = PlaceFor(node);
      At(place, fresh) += freshness;
      At(place, both_fresh) += first_freshness * freshness;
    });
  };
  const bool directed = !graph_->undirected();
  bool is_latest = true;
  ForNewest(links.Out(source_), clock, kFreshMiddles, 1, [&](NodeId middle, float freshness) {
    walk_on(links.Out(middle), freshness, kFreshOutOut, kBothFreshOutOut);
    if (directed) walk_on(links.In(middle), freshness, kFreshOutIn, kBothFreshOutIn);
    if (!std::exchange(is_latest, false)) return;
    for (size_t place = 0; place < groups_[GroupOf(kFreshOutOut)].size(); ++place) {
      At(place, kLatestOutOut) = Get(place, kBothFreshOutOut);
      At(place, kLatestOutIn) = Get(place, kBothFreshOutIn);
    }
  });
  if (!directed) return;
  ForNewest(links.In(source_), clock, kFreshMiddles, 1, [&](NodeId middle, float freshness) {
    if (!FollowsCount(*profiles_, middle, source_) && !graph_->HasLink(source_, middle)) return;
    walk_on(links.Out(middle), freshness, kFreshInOut, kBothFreshInOut);
    walk_on(links.In(middle), freshness, kFreshInIn, kBothFreshInIn);
  });
}

// ThirdHop must have left its similar nodes in most_similar_.
void Neighborhood::FreshThirdHop(const Recency& recency) {
  const RecentLinks& links = recency.links();
  const auto walk_on = [&](const TimeList& from_similar, float similarity, Signal signal) {
    ForNewest(from_similar, recency.clock(), kThirdHopSteps, kOldestStep,
              [&](NodeId node, float freshness) {
                At(PlaceFor(node), signal) += similarity * freshness;
              });
  };
  // The sums must not depend on the order in which leaders happen to be found.
  const auto best_first = [&](size_t column) {
    std::ranges::sort(most_similar_.Of(column), ColumnLeaders::Better);
    return most_similar_.Of(column);
  };
  for (const auto& similar : best_first(ColumnOf(kCoFollow))) {
    walk_on(links.Out(nodes_[similar.row]), similarities_[similar.row][ColumnOf(kCoFollow)],
            kFreshCoFollow);
  }

  InitialiseNewPlaces();
  CloseShunned();
  const Signal alike = graph_->undirected() ? kBothFreshOutOut : kBothFreshOutIn;
  ColumnLeaders::Quotas quotas{};
  quotas[ColumnOf(alike)] = quotas[ColumnOf(kBothFreshInOut)] = kSimilarNodes;
  most_similar_.Find(groups_[GroupOf(alike)], open_.data(), in_degrees_.data(), quotas);
  for (const auto& similar : best_first(ColumnOf(alike))) {
    const NodeId node = nodes_[similar.row];
    if (FollowsCount(*profiles_, node, source_))
      walk_on(links.Out(node), Get(similar.row, alike), kLatelyCoFollow);
  }
  for (const auto& similar : best_first(ColumnOf(kBothFreshInOut))) {
    const NodeId node = nodes_[similar.row];
    const float similarity = Get(similar.row, kBothFreshInOut);
    walk_on(links.Out(node), similarity, kLatelyPeerFollow);
    walk_on(links.In(node), similarity, kLatelyPeerFollower);
  }
}

}  // namespace linkrec
