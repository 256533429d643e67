#include "core/recommend/candidate_pool.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "core/recommend/popular.h"

namespace linkrec {
namespace {

// How many of the best nodes by one signal enter the pool.
struct Quota {
  Signal signal;
  int count;
};

constexpr auto kQuotas = std::to_array<Quota>({
    {kOutOutShare, 52},    {kCoFollow, 52},       {kPiAll, 26},
    {kCloseFollow, 20},    {kPeerFollow, 16},     {kPi, 16},
    {kRecentShare, 25},    {kOutInShare, 13},     {kInOutShare, 13},
    {kFlow, 20},           {kFreshOutOut, 20},    {kFreshInOut, 10},
    {kFreshOutIn, 20},     {kFreshInIn, 10},      {kBothFreshOutOut, 20},
    {kBothFreshInOut, 15}, {kBothFreshOutIn, 20}, {kBothFreshInIn, 10},
    {kLatelyCoFollow, 20}, {kFreshCoFollow, 20},  {kLatelyPeerFollow, 10},
});
// This many are taken from each list of the most active nodes.
constexpr size_t kActive = 30;
constexpr size_t kFollowers = 100;
constexpr size_t kPopular = 30;
constexpr size_t kUsualLength = 100;
constexpr size_t kStrongRanks = 6;

class PoolBuilder {
 public:
  PoolBuilder(const Neighborhood& neighborhood, const CandidateFilter& filter, size_t scale,
              bool marks_strong)
      : neighborhood_(neighborhood), filter_(filter), scale_(scale), marks_strong_(marks_strong) {
    pool_.reserve(4 * kUsualLength * scale);
    indexes_.reserve(pool_.capacity());
  }

  // The filter usually refuses few nodes, so at first it is asked only about the leaders. If that
  // fails, it is asked about every node, and the leaders are found again.
  void AddFromNetwork() {
    if (AddLeaders(neighborhood_.open().data())) return;
    pool_.clear();
    indexes_.clear();
    std::vector<float> allowed(neighborhood_.open().begin(), neighborhood_.open().end());
    for (size_t place = 0; place < allowed.size(); ++place) {
      const NodeId node = neighborhood_.nodes()[place];
      if (allowed[place] > 0 && !(neighborhood_.IsVouchedFor(node) && filter_.Allows(node)))
        allowed[place] = 0;
    }
    AddLeaders(allowed.data());
  }

  void AddPopular() {
    const Graph& graph = neighborhood_.graph();
    AddFirst(neighborhood_.profiles().most_followed(), kPopular, /*by_activity=*/false);
    if (const Recency* recency = neighborhood_.profiles().recency()) {
      for (const std::vector<NodeId>& nodes : recency->most_active())
        AddFirst(nodes, kActive, /*by_activity=*/true);
    }
    if (pool_.size() >= scale_ * kUsualLength) return;
    // A cut of this budget need not be reported, because the walk of such a source was cut too.
    WorkBudget budget = WorkBudget::Quick();
    ForEachPopular(graph, filter_, budget, [&](NodeId node) {
      Offer(node, kStrongRanks);
      return pool_.size() < scale_ * kUsualLength;
    });
  }

  std::vector<Candidate> Take() && { return std::move(pool_); }

 private:
  // Adds the node to the pool if the filter allows it, and returns whether it does.
  bool Offer(NodeId node, size_t rank) {
    const auto [entry, is_new] = indexes_.try_emplace(node, pool_.size());
    if (is_new && !filter_.Allows(node)) {
      indexes_.erase(entry);
      return false;
    }
    if (is_new) pool_.push_back({node});
    pool_[entry->second].strong |= rank < kStrongRanks;
    return true;
  }

  // To be a candidate at all is a gain, so the bound on activity holds here too.
  bool MayEnter(NodeId node, bool by_activity) const {
    return !by_activity || neighborhood_.CountsActivityOf(node);
  }

  void AddFirst(std::span<const NodeId> nodes, size_t count, bool by_activity) {
    for (size_t i = 0, rank = 0; i < nodes.size() && rank < count; ++i) {
      if (MayEnter(nodes[i], by_activity) && neighborhood_.IsVouchedFor(nodes[i]) &&
          Offer(nodes[i], rank))
        ++rank;
    }
  }

  // Adds each column's leaders. Returns false if the filter refuses one of them, or if nodes that
  // nobody vouches for take more than half of a quota.
  bool AddLeaders(std::span<const FloatRow> rows, const float* open,
                  const ColumnLeaders::Quotas& quotas, bool by_activity = false) {
    if (rows.empty()) return true;
    finder_.Find(rows, open, neighborhood_.in_degrees().data(), quotas);
    for (size_t column = 0; column < kVectorWidth; ++column) {
      const std::span<ColumnLeaders::Leader> leaders = finder_.Of(column);
      if (marks_strong_) std::ranges::sort(leaders, ColumnLeaders::Better);
      int32_t dropped = 0;
      for (size_t rank = 0; rank < leaders.size(); ++rank) {
        const NodeId node = neighborhood_.nodes()[leaders[rank].row];
        if (!MayEnter(node, by_activity)) continue;
        if (neighborhood_.IsVouchedFor(node) ? !Offer(node, rank) : 2 * ++dropped > quotas[column])
          return false;
      }
    }
    return true;
  }

  bool AddLeaders(const float* open) {
    std::array<ColumnLeaders::Quotas, kSignalGroups> quotas{};
    for (const auto& [signal, count] : kQuotas) {
      quotas[GroupOf(signal)][ColumnOf(signal)] = scale_ * count;
    }
    for (size_t group = 0; group < kSignalGroups; ++group) {
      if (!AddLeaders(neighborhood_.Group(group), open, quotas[group],
                      group >= GroupOf(kFreshOutOut)))
        return false;
    }
    return AddLeaders(FollowerMerits(), open, {static_cast<int>(scale_ * kFollowers)});
  }

  // Returns a merit in column 0 for each follower that the source does not follow back. It is
  // highest for the newest followers or, if links have no times, for the most closely connected.
  std::vector<FloatRow> FollowerMerits() const {
    std::vector<FloatRow> merits(neighborhood_.middles().size());
    for (size_t place = 0; place < merits.size(); ++place) {
      const Middle& middle = neighborhood_.middles()[place];
      if (middle.followed) continue;
      float& merit = merits[place][0] = 1;
      if (const Recency* recency = neighborhood_.profiles().recency()) {
        const NeighborList& follows = neighborhood_.graph().Out(middle.node);
        merit /= recency->clock().Age(*follows.Find(neighborhood_.source()));
        continue;
      }
      for (const Signal share : {kOutOutShare, kOutInShare, kInOutShare, kInInShare}) {
        merit += neighborhood_.Group(GroupOf(share))[place][ColumnOf(share)];
      }
    }
    return merits;
  }

  const Neighborhood& neighborhood_;
  const CandidateFilter& filter_;
  const size_t scale_;
  const bool marks_strong_;
  ColumnLeaders finder_;
  std::vector<Candidate> pool_;
  // The index of each node in pool_.
  absl::flat_hash_map<NodeId, uint32_t> indexes_;
};

}  // namespace

std::vector<Candidate> CandidatePool(const Neighborhood& neighborhood,
                                     const CandidateFilter& filter, size_t length,
                                     bool marks_strong) {
  PoolBuilder builder(neighborhood, filter, (length + kUsualLength - 1) / kUsualLength,
                      marks_strong);
  builder.AddFromNetwork();
  builder.AddPopular();
  return std::move(builder).Take();
}

}  // namespace linkrec
