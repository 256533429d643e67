#include "core/scorers/ranker/recency.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace linkrec {
namespace {

constexpr float kUnvouchedPerVouched = 2;
// In each doubling of the rank, this many links are looked at: of one node, and of the graph.
constexpr size_t kNodeSamples = 4;
constexpr size_t kGraphSamples = 256;
// The most active nodes are found for this many of kDecayAges.
constexpr size_t kRankedDecays = 4;
constexpr int32_t kMostActive = 100;

// Returns the number of links that the sample at this rank stands for.
size_t StrideAt(size_t rank, size_t samples) { return std::bit_floor(rank / samples | 1); }

}  // namespace

Recency::Recency(const Graph& graph, const Trust* trust, RecentLinks links, size_t resolution)
    : graph_(graph), trust_(trust), links_(std::move(links)), clock_(links_, resolution) {
  FindMostActive();
}

Activity Recency::Following(NodeId node) const {
  const TimeList& links = links_.Out(node);
  return links.empty() ? Activity() : ActivityOf(links, graph_.OutDegree(node), false);
}

Activity Recency::Followed(NodeId node) const {
  const TimeList& links = links_.In(node);
  return links.empty() ? Activity() : ActivityOf(links, graph_.InDegree(node), true);
}

LINKREC_VECTORISED Activity Recency::ActivityOf(const TimeList& links, size_t degree,
                                                bool weighs_worth) const {
  FloatVector vouched = {};
  FloatVector unvouched = {};
  Activity activity;
  for (size_t rank = 0; rank < links.size(); rank += StrideAt(rank, kNodeSamples)) {
    const LinkEdit& link = links[rank];
    const FloatRow& weights = clock_.Weights(link.time);
    if (weights[LinkClock::kAge] >= 1) break;
    if (rank == 0) activity.latest_age = weights[LinkClock::kAge];
    if (rank == 1) activity.second_latest_age = weights[LinkClock::kAge];
    const float count = std::min(StrideAt(rank, kNodeSamples), degree - rank);
    const float worth = weighs_worth ? WorthOfFollowBy(link.target) : 1;
    vouched += count * worth * Load(weights.data());
    unvouched += count * (1 - worth) * Load(weights.data());
  }
  vouched += Min(unvouched, 1 + kUnvouchedPerVouched * vouched);
  for (size_t i = 0; i < kDecayAges.size(); ++i) activity.decayed_degree[i] = vouched[i];
  if (degree <= links.size()) activity.first_age = clock_.Age(links[degree - 1].time);
  return activity;
}

void Recency::FindMostActive() {
  absl::flat_hash_map<NodeId, uint32_t> row_of;
  std::vector<NodeId> nodes;
  // A row has a node's decayed in-degrees, and then its out-degrees.
  std::vector<FloatRow> rows;
  const auto add = [&](NodeId node, size_t first_column, float count, const FloatRow& weights) {
    const auto [entry, is_new] = row_of.try_emplace(node, nodes.size());
    if (is_new) {
      nodes.push_back(node);
      rows.emplace_back();
    }
    for (size_t i = 0; i < kRankedDecays; ++i)
      rows[entry->second][first_column + i] += count * weights[i];
  };
  const TimeList& all = links_.all();
  row_of.reserve(std::min(all.size(), 12 * kGraphSamples));
  for (size_t rank = 0; rank < all.size();) {
    const size_t stride = StrideAt(rank, kGraphSamples);
    const LinkEdit& link = all[rank];
    const FloatRow& weights = clock_.Weights(link.time);
    if (weights[LinkClock::kAge] > 3 * kDecayAges[kRankedDecays - 1]) break;
    // A follow without worth still tells that its target is about.
    add(link.target, 0, stride * std::max(WorthOfFollowBy(link.source), 0.1F), weights);
    add(link.source, graph_.undirected() ? 0 : kRankedDecays, stride, weights);
    // The samples are counted from the oldest link, so that a new link changes few of them.
    rank += (graph_.link_count() - rank - 1) % stride + 1;
  }

  std::vector<float> visible;
  std::vector<uint32_t> in_degrees;
  for (const NodeId node : nodes) {
    visible.push_back(graph_.IsVisible(node) ? 1 : 0);
    in_degrees.push_back(graph_.InDegree(node));
  }
  ColumnLeaders finder;
  ColumnLeaders::Quotas quotas;
  quotas.fill(kMostActive);
  finder.Find(rows, visible.data(), in_degrees.data(), quotas);
  for (size_t column = 0; column < kVectorWidth; ++column) {
    const std::span<ColumnLeaders::Leader> leaders = finder.Of(column);
    std::ranges::sort(leaders, ColumnLeaders::Better);
    std::vector<NodeId>& list = most_active_.emplace_back();
    for (const ColumnLeaders::Leader& leader : leaders) list.push_back(nodes[leader.row]);
  }
}

}  // namespace linkrec
