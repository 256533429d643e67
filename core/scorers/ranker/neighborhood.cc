#include "core/scorers/ranker/neighborhood.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/scorers/formulas/formulas.h"
#include "core/scorers/formulas/probability_index.h"
#include "core/scorers/ranker/allowance.h"

namespace linkrec {
namespace {

// Lists longer than `longest_list` are skipped, because being on one says next to nothing.
constexpr WorkBudget kBudget{.middles = 2000, .steps = 16'000, .longest_list = 5000};
constexpr int kSimilarNodes = 50;
// Each signal of the third hop may take this many steps.
constexpr size_t kThirdHopSteps = 2500;
// At this age a link has half its weight in kRecentShare.
constexpr float kRecentShareAge = 0.03F;

// The last column of the inward signals is no signal. While the second hop runs, it holds what the
// paths on which v follows k add to pi-all, divided by the variance of v.
constexpr size_t kInwardPiAll = kVectorWidth - 1;

// Has a term of the form factor · σ̂² / (offset + σ̂²) for each signal, with the target's σ̂².
struct Fractions {
  void Set(Signal signal, float factor, float offset) {
    factors[ColumnOf(signal)] = factor;
    offsets[ColumnOf(signal)] = offset;
  }

  FloatRow factors{};
  FloatRow offsets{};
};

// What a path through one middle node adds to the signals of the node at its end.
struct Terms {
  Terms(const Graph& graph, const Recency* recency, NodeId source, const Middle& middle) {
    const float out_degree = std::max(graph.OutDegree(middle.node), 1U);
    const float in_degree = std::max(graph.InDegree(middle.node), 1U);
    const float variance = Variance(graph.InDegree(middle.node));
    const float resistance =
        Resistance(middle.followed, middle.follower, Variance(graph.InDegree(source)), variance);
    if (middle.followed) {
      out[ColumnOf(kOutOut)] = in[ColumnOf(kOutIn)] = 1;
      out[ColumnOf(kOutOutShare)] = 1 / out_degree;
      in[ColumnOf(kOutInShare)] = 1 / in_degree;
      out[ColumnOf(kAdamicAdar)] = AdamicAdarWeight(out_degree);
      in[ColumnOf(kSameTaste)] = 1 / std::sqrt(in_degree);
      for (Fractions& either : fractions) either.Set(kPi, 1, variance);
      if (recency != nullptr) {
        const float age = recency->clock().Age(*graph.Out(source).Find(middle.node));
        out[ColumnOf(kRecentShare)] = 1 / (out_degree * (1 + age / kRecentShareAge));
      }
    }
    if (middle.follower) {
      out[ColumnOf(kInOut)] = in[ColumnOf(kInIn)] = 1;
      out[ColumnOf(kInOutShare)] = 1 / out_degree;
      in[ColumnOf(kInInShare)] = 1 / in_degree;
    }
    if (middle.followed && middle.follower) mutual_share[1] = 1 / out_degree;

    in[kInwardPiAll] = PiAllPathTerm(resistance, variance, 1.0F);
    fractions[0].Set(kPiAll, 1, resistance);
    const auto [factor, offset] = PiAllMutualGain(resistance, variance);
    fractions[1].Set(kPiAll, factor, offset);
  }

  FloatRow in{};
  FloatRow out{};
  // These two belong to `out`, and are indexed by whether the target follows the middle node back.
  std::array<Fractions, 2> fractions;
  std::array<float, 2> mutual_share{};
};

// Adds the terms to the middle node's followers.
template <typename Tally>
void AddInwards(const Terms& terms, uint32_t middle, std::span<const uint32_t> places,
                FloatRow* rows, Tally* tallies) {
  const FloatVector in = Load(terms.in.data());
  for (const uint32_t place : places) {
    Save(Load(rows[place].data()) + in, rows[place].data());
    tallies[place].last_middle = middle;
  }
}

// Adds the terms to the nodes that the middle node follows, and must run after AddInwards. A node
// that follows it back has a term of pi-all already, and gets only the gain from the second link.
template <typename Tally>
void AddOutwards(const Terms& terms, uint32_t middle, std::span<const uint32_t> places,
                 FloatRow* rows, Tally* tallies) {
  const FloatVector out = Load(terms.out.data());
  const float share = terms.out[ColumnOf(kOutOutShare)];
  for (const uint32_t place : places) {
    Tally& tally = tallies[place];
    const size_t mutual = tally.last_middle == middle ? 1 : 0;
    const Fractions& fractions = terms.fractions[mutual];
    const FloatVector parts = tally.variance / (Load(fractions.offsets.data()) + tally.variance);
    float* row = rows[place].data();
    Save(Load(row) + (out + Load(fractions.factors.data()) * parts), row);
    tally.mutual_share += terms.mutual_share[mutual];
    tally.largest_share = std::max(tally.largest_share, share);
  }
}

}  // namespace

void Neighborhood::Clear(size_t node_count) {
  for (const NodeId node : nodes()) places_[node] = 0;
  places_.resize(std::max(places_.size(), node_count));
  count_ = step_count_ = near_count_ = 0;
  radius_ = 0;
  exhausted_ = false;
  middles_.clear();
  in_degrees_.clear();
  open_.clear();
  for (std::vector<FloatRow>& group : groups_) group.clear();
  best_.setZero();
  cut_ = false;
}

// The loop has no branch, because the processor cannot predict whether a node is new.
void Neighborhood::Reach(std::span<const NodeId> nodes) {
  if (step_count_ + nodes.size() > steps_.size()) steps_.resize(2 * (step_count_ + nodes.size()));
  if (count_ + nodes.size() > nodes_.size()) nodes_.resize(2 * (count_ + nodes.size()));
  uint32_t* const places = places_.data();
  NodeId* const listed = nodes_.data();
  uint32_t* step = steps_.data() + step_count_;
  uint32_t count = count_;
  for (const NodeId node : nodes) {
    const uint32_t known = places[node];
    const uint32_t is_new = known == 0 ? 1 : 0;
    listed[count] = node;
    count += is_new;
    const uint32_t place = known | (count & -is_new);
    places[node] = place;
    *step++ = place - 1;
  }
  count_ = count;
  step_count_ += nodes.size();
}

void Neighborhood::Reach(const NeighborList& list) {
  list.ForEachRun([&](Run run) { Reach(run.nodes); });
}

uint32_t Neighborhood::PlaceFor(NodeId node) {
  if (places_[node] == 0) {
    if (count_ == nodes_.size()) nodes_.resize(2 * count_ + 1);
    nodes_[count_] = node;
    places_[node] = ++count_;
  }
  return places_[node] - 1;
}

float& Neighborhood::At(size_t place, Signal signal) {
  std::vector<FloatRow>& group = groups_[GroupOf(signal)];
  if (place >= group.size()) group.resize(count_);
  return group[place][ColumnOf(signal)];
}

LINKREC_VECTORISED void Neighborhood::SecondHop() {
  const Graph& graph = *graph_;
  tallies_.resize(count_);
  for (size_t place = 0; place < count_; ++place) {
    tallies_[place] = {static_cast<float>(Variance(in_degrees_[place])), 0, 0, 0};
  }
  groups_[GroupOf(kOutOut)].resize(count_);
  groups_[GroupOf(kOutIn)].resize(count_);
  FloatRow* const outwards = groups_[GroupOf(kOutOut)].data();
  FloatRow* const inwards = groups_[GroupOf(kOutIn)].data();

  const float source_variance = Variance(graph.InDegree(source_));
  const uint32_t* steps = steps_.data() + middles_.size();
  for (uint32_t i = 0; i < middles_.size(); ++i) {
    const Middle& middle = middles_[i];
    if (middle.follower)
      outwards[i][ColumnOf(kPiAll)] += PiAllFollowBackTerm(source_variance, tallies_[i].variance);
    const Terms terms(graph, profiles_->recency(), source_, middle);
    const std::span out(steps, middle.out_steps);
    const std::span in(steps + middle.out_steps, middle.in_steps);
    AddInwards(terms, i + 1, graph.undirected() ? out : in, inwards, tallies_.data());
    AddOutwards(terms, i + 1, out, outwards, tallies_.data());
    steps += out.size() + in.size();
  }
  for (size_t place = 0; place < count_; ++place) {
    const Tally& tally = tallies_[place];
    outwards[place][ColumnOf(kPiAll)] +=
        tally.variance * std::exchange(inwards[place][kInwardPiAll], 0);
    inwards[place][ColumnOf(kMutualShare)] = tally.mutual_share;
    inwards[place][ColumnOf(kLargestShare)] = tally.largest_share;
  }
}

void Neighborhood::InitialiseNewPlaces() {
  const size_t first = in_degrees_.size();
  in_degrees_.resize(count_);
  for (size_t place = first; place < count_; ++place) {
    in_degrees_[place] = graph_->InDegree(nodes_[place]);
  }
  open_.resize(count_, 1);
  if (Reaches(source_)) open_[places_[source_] - 1] = 0;
}

// Nodes that the source shuns are not candidates, and the third hop does not pass through them.
void Neighborhood::CloseShunned() {
  for (const NeighborList* others : graph_->ShunnedBy(source_)) {
    if (others->size() > count_) {
      for (size_t place = 0; place < count_; ++place) {
        if (others->Contains(nodes_[place])) open_[place] = 0;
      }
      continue;
    }
    others->ForEach([&](NodeId node) {
      if (Reaches(node)) open_[places_[node] - 1] = 0;
    });
  }
}

// Finds the nodes most similar to the source. Each adds similarity² / √out-degree to the signal of
// every node that it follows.
LINKREC_VECTORISED void Neighborhood::ThirdHop() {
  const Graph& graph = *graph_;
  const std::span<const FloatRow> outwards = groups_[GroupOf(kOutOut)];
  const std::span<const FloatRow> inwards = groups_[GroupOf(kOutIn)];
  const auto squared_over = [](float value, float size) { return value * value / size; };
  const auto at_least_1 = [](uint32_t degree) -> float { return std::max(degree, 1U); };
  const float source_in = at_least_1(graph.InDegree(source_));
  similarities_.resize(near_count_);
  for (size_t place = 0; place < near_count_; ++place) {
    similarities_[place] = {{squared_over(inwards[place][ColumnOf(kSameTaste)],
                                          at_least_1(graph.OutDegree(nodes_[place]))),
                             squared_over(outwards[place][ColumnOf(kInOut)],
                                          source_in * at_least_1(in_degrees_[place]))}};
  }
  for (size_t place = 0; place < middles_.size(); ++place) {
    if (!middles_[place].followed) continue;
    similarities_[place][ColumnOf(kCloseFollow)] = squared_over(
        1 + inwards[place][ColumnOf(kOutIn)] + outwards[place][ColumnOf(kOutOut)],
        (1.0F + graph.OutDegree(nodes_[place]) + in_degrees_[place]) * graph.OutDegree(source_));
  }
  most_similar_.Find(similarities_, open_.data(), in_degrees_.data(),
                     {kSimilarNodes, kSimilarNodes, kSimilarNodes});

  constexpr std::array kColumns = {ColumnOf(kCoFollow), ColumnOf(kPeerFollow),
                                   ColumnOf(kCloseFollow)};
  for (const size_t column : kColumns) {
    for (const auto& similar : most_similar_.Of(column))
      graph.Out(nodes_[similar.row]).Prefetch(graph.OutDegree(nodes_[similar.row]));
  }
  struct Stretch {
    size_t column;
    float weight;
    // The index in steps_ after the stretch's last step.
    size_t end;
  };
  std::vector<Stretch> stretches;
  stretches.reserve(kColumns.size() * kSimilarNodes);
  step_count_ = 0;
  for (const size_t column : kColumns) {
    const std::span<ColumnLeaders::Leader> most_similar = most_similar_.Of(column);
    size_t wanted = 0;
    for (const auto& similar : most_similar) wanted += graph.OutDegree(nodes_[similar.row]);
    if (wanted > kThirdHopSteps) std::ranges::sort(most_similar, ColumnLeaders::Better);
    const size_t limit = step_count_ + kThirdHopSteps;
    for (const auto& similar : most_similar) {
      const NeighborList& list = graph.Out(nodes_[similar.row]);
      if (list.empty() || list.size() > limit - step_count_) {
        continue;
      }
      Reach(list);
      stretches.push_back({column,
                           similarities_[similar.row][column] / std::sqrt(1.0F * list.size()),
                           step_count_});
    }
  }

  groups_[GroupOf(kCoFollow)].resize(count_);
  FloatRow* const rows = groups_[GroupOf(kCoFollow)].data();
  size_t step = 0;
  for (const auto [column, weight, end] : stretches) {
    for (; step < end; ++step) rows[steps_[step]][column] += weight;
  }
}

void Neighborhood::MarkTies() {
  std::vector<FloatRow>& rows = groups_[GroupOf(kFollowsSource)];
  for (size_t place = 0; place < middles_.size(); ++place) {
    rows[place][ColumnOf(kFollowsSource)] = middles_[place].follower ? 1 : 0;
    rows[place][ColumnOf(kFollowedBySource)] = middles_[place].followed ? 1 : 0;
    if (middles_[place].followed) open_[place] = 0;
  }
  // If the middle nodes are a sample, other nodes that the source follows are still open. Closing
  // them is skipped where it would be slow, since the filter refuses them anyway.
  if (!first_hop_.sampled() || graph_->OutDegree(source_) > 20 * count_) return;
  graph_->Out(source_).ForEach([&](NodeId node) {
    if (places_[node] != 0) open_[places_[node] - 1] = 0;
  });
}

void Neighborhood::Walk(const NodeProfiles& profiles, NodeId source,
                        std::span<const LearnedAttribute> attributes) {
  const Graph& graph = profiles.graph();
  Clear(graph.node_count());
  graph_ = &graph;
  profiles_ = &profiles;
  source_ = source;
  kinship_.Walk(profiles, source, attributes);
  if (source == kNoNode) return;

  WorkBudget budget = kBudget;
  for (Middle middle : first_hop_.Plan(graph, source, FirstHop::kBothWays, budget)) {
    // The walk does not continue through a follower that follows more than its allowance.
    if (!middle.followed && !FollowsCount(profiles, middle.node, source))
      middle.out_steps = middle.in_steps = 0;
    middles_.push_back(middle);
  }
  cut_ = budget.cut;
  for (const Middle& middle : middles_) Reach({&middle.node, 1});
  for (size_t i = 0; i < middles_.size(); ++i) {
    const Middle& middle = middles_[i];
    const Middle& later = middles_[std::min(i + 2, middles_.size() - 1)];
    graph.Out(later.node).Prefetch(later.out_steps);
    graph.In(later.node).Prefetch(later.in_steps);
    if (middle.out_steps > 0) Reach(graph.Out(middle.node));
    if (middle.in_steps > 0) Reach(graph.In(middle.node));
  }
  InitialiseNewPlaces();
  CloseShunned();
  SecondHop();
  near_count_ = count_;
  Spread();
  ThirdHop();
  if (const Recency* recency = profiles.recency()) {
    FreshSecondHop(*recency);
    FreshThirdHop(*recency);
  }
  InitialiseNewPlaces();
  MarkTies();
  for (size_t group = 0; group < kSignalGroups; ++group) {
    std::ranges::copy(Highest(groups_[group], open_.data()), best_.data() + group * kVectorWidth);
  }
}

Evidence Neighborhood::Of(NodeId node) const {
  Evidence evidence = Evidence::Zero();
  for (size_t group = 0; group < kSignalGroups && Reaches(node); ++group) {
    if (places_[node] > groups_[group].size()) continue;
    std::ranges::copy(groups_[group][places_[node] - 1], evidence.data() + group * kVectorWidth);
  }
  if (source_ != kNoNode && first_hop_.sampled()) {
    evidence[kFollowsSource] = graph_->In(source_).Contains(node) ? 1 : 0;
    evidence[kFollowedBySource] = graph_->HasLink(source_, node) ? 1 : 0;
  }
  if (!FollowsCount(*profiles_, node, source_)) LeaveOutOwnFollows(evidence);
  return evidence;
}

bool Neighborhood::CountsActivityOf(NodeId node) const {
  if (ActivityCounts(*profiles_, node, source_)) return true;
  if (!Reaches(node)) return false;
  const size_t place = places_[node] - 1;
  return Get(place, kOutOut) > 0 || Get(place, kFollowsSource) > 0;
}

bool Neighborhood::IsVouchedFor(NodeId node) const {
  if (graph_->undirected()) return true;
  if (node == kNoNode) return false;
  const std::vector<FloatRow>& outwards = groups_[GroupOf(kOutOut)];
  const bool is_near = Reaches(node) && places_[node] <= outwards.size();
  if (is_near && outwards[places_[node] - 1][ColumnOf(kOutOut)] > 0) return true;
  return FollowsCount(*profiles_, node, source_) &&
         (MayMeetStrangers(*profiles_, node) ||
          (source_ != kNoNode && graph_->In(source_).Contains(node)) ||
          MayMeetKin(*profiles_, node, source_, kinship_.ShareFrom(node)));
}

}  // namespace linkrec
