#include "core/evaluation/list_metrics.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace linkrec {

ListMetrics ListMetrics::Of(std::span<const NodeId> list, std::span<const NodeId> hidden,
                            size_t length, absl::FunctionRef<bool(NodeId)> popular) {
  ListMetrics metrics{.users = 1};
  double found = 0;
  double best_gain = 0;
  for (size_t place = 0; place < kListDepth; ++place) {
    const bool hit = place < list.size() && std::ranges::binary_search(hidden, list[place]);
    if (hit && found++ == 0) metrics.reciprocal_rank = 1.0 / (place + 1);
    metrics.recall_curve[place] = found / hidden.size();
    if (place >= length) continue;
    const double gain = 1 / std::log2(place + 2);
    if (hit) metrics.ndcg += gain;
    if (place < hidden.size()) best_gain += gain;
    if (place < list.size() && popular(list[place])) ++metrics.popular_share;
  }
  metrics.recall = metrics.recall_curve[length - 1];
  metrics.precision = metrics.recall * hidden.size() / length;
  metrics.ndcg /= best_gain;
  metrics.popular_share /= std::clamp<size_t>(list.size(), 1, length);
  return metrics;
}

ListMetrics& ListMetrics::operator+=(const ListMetrics& other) {
  users += other.users;
  recall += other.recall;
  precision += other.precision;
  ndcg += other.ndcg;
  reciprocal_rank += other.reciprocal_rank;
  popular_share += other.popular_share;
  for (size_t i = 0; i < kListDepth; ++i) recall_curve[i] += other.recall_curve[i];
  return *this;
}

BandedMetrics& BandedMetrics::operator+=(const BandedMetrics& other) {
  for (size_t band = 0; band < bands.size(); ++band) bands[band] += other.bands[band];
  recalls.lists.insert(recalls.lists.end(), other.recalls.lists.begin(), other.recalls.lists.end());
  return *this;
}

ListMetrics BandedMetrics::Total() const {
  ListMetrics total;
  for (const ListMetrics& band : bands) total += band;
  return total;
}

ListTest::ListTest(const Split& split, size_t most_users, uint64_t seed,
                   absl::FunctionRef<bool(NodeId)> eligible)
    : known_(split.known), hidden_(split, /*only_between_linked_nodes=*/true) {
  for (const NodeId user : hidden_.sources()) {
    if (eligible(user)) users_.push_back(user);
  }
  std::ranges::shuffle(users_, Random{seed});
  users_.resize(std::min(users_.size(), most_users));

  size_t left = known_.node_count() / 100 + 1;
  known_.ForEachByPopularity([&](NodeId node) {
    least_popular_ = node;
    return --left > 0;
  });
}

absl::StatusOr<BandedMetrics> ListTest::Run(absl::FunctionRef<std::vector<NodeId>(NodeId)> list_for,
                                            size_t length, bool follow_backs, int threads,
                                            const Progress& progress) const {
  const auto popular = [&](NodeId node) { return !known_.MoreFollowed(least_popular_, node); };
  // A step of a replay has few users, so the parts are small.
  constexpr size_t kPart = 8;
  std::vector<BandedMetrics> parts((users_.size() + kPart - 1) / kPart);
  ParallelFor(threads, parts.size(), [&](size_t part) {
    if (!progress.Report(1.0 * part / parts.size()).ok()) return;
    for (size_t i = part * kPart; i < std::min((part + 1) * kPart, users_.size()); ++i) {
      const NodeId user = users_[i];
      std::vector<NodeId> wanted(hidden_.Of(user).begin(), hidden_.Of(user).end());
      std::erase_if(wanted,
                    [&](NodeId node) { return !follow_backs && known_.HasLink(node, user); });
      if (wanted.empty()) continue;
      const size_t band =
          std::ranges::upper_bound(kDegreeBands, known_.OutDegree(user)) - kDegreeBands.begin() - 1;
      const ListMetrics metrics = ListMetrics::Of(list_for(user), wanted, length, popular);
      parts[part].bands[band] += metrics;
      parts[part].recalls.lists.push_back({user, static_cast<float>(metrics.recall)});
    }
  });
  LINKREC_RETURN_IF_ERROR(progress.Report(1));
  BandedMetrics total;
  for (const BandedMetrics& part : parts) total += part;
  return total;
}

}  // namespace linkrec
