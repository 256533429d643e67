#include "core/ranking/neighborhood.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/graph/ties.h"
#include "core/similarity/formulas.h"

namespace linkrec {
namespace {

// A list longer than this is not walked: being on it says next to nothing.
constexpr uint32_t kLongestList = 5000;
constexpr int64_t kStepBudget = 100'000;
constexpr size_t kLikestNodes = 50;

uint32_t Walked(uint32_t length) { return length <= kLongestList ? length : 0; }

}  // namespace

Evidence& Neighborhood::At(NodeId node) {
  if (slots_[node] == 0) {
    slots_[node] = evidence_.size();
    evidence_.emplace_back(Evidence::Zero());
    nodes_.push_back(node);
  }
  return evidence_[slots_[node]];
}

std::vector<Neighborhood::Middle> Neighborhood::FirstHop(const Graph& graph) {
  const float source_variance = Variance(graph.InDegree(source_));
  std::vector<Middle> middles;
  TieScanner().ForEach(graph, source_, [&](NodeId node, bool followed, bool follower) {
    Evidence& evidence = At(node);
    evidence[kFollowedBySource] = followed ? 1 : 0;
    evidence[kFollowsSource] = follower ? 1 : 0;
    if (follower) evidence[kPiAll] = Variance(graph.InDegree(node)) / source_variance;
    const uint32_t in_steps = graph.undirected() ? 0 : Walked(graph.InDegree(node));
    middles.push_back({Walked(graph.OutDegree(node)) + in_steps, node, followed, follower});
  });
  // Whom a node chose to follow says more about it than who follows it.
  std::ranges::sort(middles, {}, [](const Middle& middle) {
    return std::tuple(!middle.followed, middle.steps, middle.node);
  });
  return middles;
}

void Neighborhood::SecondHop(const Graph& graph, const NodeProfiles& profiles,
                             const Middle& middle) {
  const float out_degree = std::max(graph.OutDegree(middle.node), 1U);
  const float in_degree = std::max(graph.InDegree(middle.node), 1U);
  // What a node gets if the middle follows it, if it follows the middle, and if both.
  Evidence followed = Evidence::Zero();
  Evidence follower = Evidence::Zero();
  if (middle.followed) {
    followed[kOutOut] = follower[kOutIn] = 1;
    followed[kOutOutShare] = 1 / out_degree;
    follower[kOutInShare] = 1 / in_degree;
    followed[kAdamicAdar] = MiddleWeight(Scorer::kAdamicAdar, out_degree);
    follower[kSameTaste] = 1 / std::sqrt(in_degree);
    if (profiles.timed()) {
      const float age = profiles.Age(graph, source_, middle.node);
      followed[kRecentShare] = 1 / (out_degree * (1 + age / kDecayAges[1]));
    }
  }
  if (middle.follower) {
    followed[kInOut] = follower[kInIn] = 1;
    followed[kInOutShare] = 1 / out_degree;
    follower[kInInShare] = 1 / in_degree;
  }
  Evidence mutual = followed + follower;
  if (middle.followed && middle.follower) mutual[kMutualShare] = 1 / out_degree;

  const double variance = Variance(in_degree);
  const double first =
      Resistance(middle.followed, middle.follower, Variance(graph.InDegree(source_)), variance);
  const auto walked = [](const NeighborList& list, std::vector<NodeId>& buffer) {
    return Walked(list.size()) > 0 ? list.Flatten(buffer) : std::span<const NodeId>();
  };
  const auto out = walked(graph.Out(middle.node), out_buffer_);
  const auto in = graph.undirected() ? out : walked(graph.In(middle.node), in_buffer_);
  ForEachTie(out, in, [&](NodeId node, bool to_node, bool from_node) {
    Evidence& evidence = At(node);
    const Evidence& one_way = to_node ? followed : follower;
    evidence += to_node && from_node ? mutual : one_way;
    const double node_variance = Variance(graph.InDegree(node));
    evidence[kPiAll] +=
        node_variance / (first + Resistance(to_node, from_node, variance, node_variance));
    if (to_node && middle.followed) {
      evidence[kPi] += PiTerm(variance, node_variance);
      evidence[kLargestShare] = std::max(evidence[kLargestShare], followed[kOutOutShare]);
    }
  });
}

template <typename Likeness>
void Neighborhood::ThirdHop(const Graph& graph, Signal signal, size_t reached, Likeness likeness) {
  std::vector<std::pair<float, NodeId>> likest;
  for (size_t i = 0; i < reached; ++i) {
    const float value = likeness(nodes_[i], evidence_[i + 1]);
    if (value > 0 && nodes_[i] != source_) likest.emplace_back(-value, nodes_[i]);
  }
  const auto end = likest.begin() + std::min(likest.size(), kLikestNodes);
  std::ranges::partial_sort(likest, end);
  for (const auto& [value, like] : std::span(likest.begin(), end)) {
    if (Walked(graph.OutDegree(like)) == 0) continue;
    const float weight = value * value / std::sqrt(1.0F * graph.OutDegree(like));
    graph.Out(like).ForEach([&](NodeId node) { At(node)[signal] += weight; });
  }
}

void Neighborhood::Walk(const Graph& graph, const NodeProfiles& profiles, NodeId source) {
  for (const NodeId node : nodes_) slots_[node] = 0;
  slots_.resize(std::max(slots_.size(), graph.node_count()));
  nodes_.clear();
  evidence_.assign(1, Evidence::Zero());
  best_.setZero();
  source_ = source;
  if (source == kNoNode) return;

  int64_t budget = kStepBudget;
  for (const Middle& middle : FirstHop(graph)) {
    budget -= middle.steps + 1;
    if (budget < 0) break;
    SecondHop(graph, profiles, middle);
  }

  const size_t reached = nodes_.size();
  const auto over_root = [](float value, auto size) {
    return value > 0 ? value / std::sqrt(1.0F * size()) : 0;
  };
  ThirdHop(graph, kCoFollow, reached, [&](NodeId node, const Evidence& evidence) {
    return over_root(evidence[kSameTaste], [&] { return graph.OutDegree(node); });
  });
  ThirdHop(graph, kPeerFollow, reached, [&](NodeId node, const Evidence& evidence) {
    return over_root(evidence[kInOut],
                     [&] { return 1.0F * graph.InDegree(node) * graph.InDegree(source); });
  });
  ThirdHop(graph, kCloseFollow, reached, [&](NodeId node, const Evidence& evidence) {
    return over_root(evidence[kFollowedBySource] * (1 + evidence[kOutIn] + evidence[kOutOut]), [&] {
      return (1.0F + graph.OutDegree(node) + graph.InDegree(node)) * graph.OutDegree(source);
    });
  });

  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Evidence& evidence = evidence_[i + 1];
    if (evidence[kFollowedBySource] == 0 && nodes_[i] != source) best_ = best_.max(evidence);
  }
}

}  // namespace linkrec
