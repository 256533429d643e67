#include "core/recommend/candidate_pool.h"

#include <algorithm>
#include <array>
#include <cmath>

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
// These are in the order of KinSignal. A source without links has few other candidates, and gets
// twice as many.
constexpr ColumnLeaders::Quotas kKinQuotas = {20, 30, 20, 20, 15, 15};
constexpr size_t kFollowers = 100;
constexpr size_t kPopular = 30;
// A short list takes this share of all those counts, since the others would seldom get onto it.
constexpr double kShortScale = 0.75;
// This many are taken from each list of the most active nodes, for a short list too, as the ranker
// often prefers the later ones.
constexpr size_t kActive = 30;
constexpr size_t kStrongRanks = 6;

class PoolBuilder {
 public:
  PoolBuilder(const Neighborhood& neighborhood, const CandidateFilter& filter, size_t length,
              bool marks_strong)
      : neighborhood_(neighborhood),
        filter_(filter),
        length_(length),
        scale_(length <= kShortLength ? kShortScale : std::ceil(1.0 * length / kUsualLength)),
        least_(length <= kShortLength ? kShortLength : Scaled(kUsualLength)),
        marks_strong_(marks_strong) {
    pool_.reserve(Scaled(4 * kUsualLength));
    indexes_.reserve(pool_.capacity());
  }

  void AddFromNetwork() {
    AddAllowed(neighborhood_.nodes(), neighborhood_.open(),
               [&](const float* open) { return AddNetworkLeaders(open); });
  }

  void AddFromAttributes() {
    const Kinship& kinship = neighborhood_.kinship();
    if (kinship.nodes().empty()) return;
    std::vector<float> open(kinship.nodes().size());
    for (size_t place = 0; place < open.size(); ++place) {
      open[place] = neighborhood_.IsOpen(kinship.nodes()[place]) ? 1 : 0;
    }
    ColumnLeaders::Quotas quotas = kKinQuotas;
    for (int32_t& quota : quotas) quota = Scaled(quota * (neighborhood_.nodes().empty() ? 2 : 1));
    AddAllowed(kinship.nodes(), open, [&](const float* allowed) {
      return AddLeaders({kinship.nodes(), kinship.in_degrees(), kinship.signals()}, allowed,
                        quotas);
    });
  }

  void AddPopular() {
    const Graph& graph = neighborhood_.graph();
    AddFirst(neighborhood_.profiles().most_followed(), std::min<size_t>(kPopular, Scaled(kPopular)),
             /*by_activity=*/false);
    if (const Recency* recency = neighborhood_.profiles().recency()) {
      for (const std::vector<NodeId>& nodes : recency->most_active())
        AddFirst(nodes, kActive, /*by_activity=*/true);
    }
    // Where few nodes have the attributes that are asked for, each takes long to find.
    const size_t wanted = filter_.by_attributes().size() > 0 ? length_ : least_;
    // That list is quicker to go through than the graph's own order, and mostly long enough.
    // Those that nobody vouches for join only if it is not.
    for (const NodeId node : neighborhood_.profiles().most_followed()) {
      if (pool_.size() >= wanted || filter_.only_small()) break;
      if (neighborhood_.IsVouchedFor(node)) Offer(node, kStrongRanks);
    }
    if (pool_.size() >= wanted) return;
    // A cut of this budget need not be reported, because the walk of such a source was cut too.
    WorkBudget budget = WorkBudget::Quick();
    ForEachPopular(graph, filter_, budget, [&](NodeId node) {
      Offer(node, kStrongRanks);
      return pool_.size() < wanted;
    });
  }

  std::vector<Candidate> Take() && { return std::move(pool_); }

 private:
  int32_t Scaled(size_t count) const { return std::lround(scale_ * count); }

  // Says why leaders could not be added: the filter has refused one, or nodes that nobody vouches
  // for take more than half of a quota.
  enum class Refusal { kNone, kFiltered, kUnvouched };

  // These have an entry for each place of a walk, though the rows may end early.
  struct Table {
    std::span<const NodeId> nodes;
    std::span<const uint32_t> in_degrees;
    std::span<const FloatRow> rows;
  };

  // Few nodes are usually refused, so at first `add_leaders` asks only about the leaders among the
  // open nodes. If that fails, the leaders are found again among those that are vouched for, and
  // at last among those that the filter allows as well, which costs the most to ask of every node.
  void AddAllowed(std::span<const NodeId> nodes, std::span<const float> open,
                  absl::FunctionRef<Refusal(const float*)> add_leaders) {
    const size_t old_size = pool_.size();
    std::vector<float> allowed;
    for (Refusal refusal = add_leaders(open.data()); refusal != Refusal::kNone;
         refusal = add_leaders(allowed.data())) {
      for (; pool_.size() > old_size; pool_.pop_back()) indexes_.erase(pool_.back().node);
      if (allowed.empty()) allowed.assign(open.begin(), open.end());
      for (size_t place = 0; place < allowed.size(); ++place) {
        if (allowed[place] > 0 &&
            !((refusal == Refusal::kUnvouched || filter_.Allows(nodes[place])) &&
              neighborhood_.IsVouchedFor(nodes[place])))
          allowed[place] = 0;
      }
    }
  }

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

  // Adds each column's leaders.
  Refusal AddLeaders(const Table& table, const float* open, const ColumnLeaders::Quotas& quotas,
                     bool by_activity = false) {
    if (table.rows.empty()) return Refusal::kNone;
    finder_.Find(table.rows, open, table.in_degrees.data(), quotas);
    for (size_t column = 0; column < kVectorWidth; ++column) {
      for (const ColumnLeaders::Leader& leader : finder_.Of(column)) {
        neighborhood_.graph().names().Prefetch(table.nodes[leader.row]);
        neighborhood_.profiles().Prefetch(table.nodes[leader.row]);
      }
    }
    for (size_t column = 0; column < kVectorWidth; ++column) {
      const std::span<ColumnLeaders::Leader> leaders = finder_.Of(column);
      if (marks_strong_) std::ranges::sort(leaders, ColumnLeaders::Better);
      int32_t dropped = 0;
      for (size_t rank = 0; rank < leaders.size(); ++rank) {
        const NodeId node = table.nodes[leaders[rank].row];
        if (!MayEnter(node, by_activity)) continue;
        if (neighborhood_.IsVouchedFor(node)) {
          if (!Offer(node, rank)) return Refusal::kFiltered;
        } else if (2 * ++dropped > quotas[column]) {
          return Refusal::kUnvouched;
        }
      }
    }
    return Refusal::kNone;
  }

  Refusal AddNetworkLeaders(const float* open) {
    const auto table_of = [&](std::span<const FloatRow> rows) {
      return Table{neighborhood_.nodes(), neighborhood_.in_degrees(), rows};
    };
    std::array<ColumnLeaders::Quotas, kSignalGroups> quotas{};
    for (const auto& [signal, count] : kQuotas) {
      quotas[GroupOf(signal)][ColumnOf(signal)] = Scaled(count);
    }
    for (size_t group = 0; group < kSignalGroups; ++group) {
      const Refusal refusal = AddLeaders(table_of(neighborhood_.Group(group)), open, quotas[group],
                                         group >= GroupOf(kFreshOutOut));
      if (refusal != Refusal::kNone) return refusal;
    }
    return AddLeaders(table_of(FollowerMerits()), open, {Scaled(kFollowers)});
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
  const size_t length_;
  const double scale_;
  const size_t least_;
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
  PoolBuilder builder(neighborhood, filter, length, marks_strong);
  builder.AddFromNetwork();
  builder.AddFromAttributes();
  builder.AddPopular();
  return std::move(builder).Take();
}

}  // namespace linkrec
