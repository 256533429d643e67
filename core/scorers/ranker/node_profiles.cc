#include "core/scorers/ranker/node_profiles.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/parallel.h"

namespace linkrec {
namespace {

// A follower's time has to be looked up in that follower's list, so a hub's are sampled.
constexpr uint32_t kMostFollowersTimed = 8192;
constexpr size_t kTrending = 100;
// Trends are measured with this entry of kDecayAges.
constexpr size_t kTrendAge = 1;
constexpr size_t kMostFollowed = 500;
// Recent follows without worth count up to one, and this many for each that has worth.
constexpr float kUnvouchedPerVouched = 2;

}  // namespace

void NodeProfiles::History::Add(const LinkClock& clock, const LinkEdit& link, float weight) {
  const std::optional<float> age = clock.AgeWhenSet(link);
  if (!age) {
    later += weight;
    return;
  }
  when_set.latest_age = std::min(when_set.latest_age, *age);
  for (size_t i = 0; i < kDecayAges.size(); ++i) {
    when_set.decayed_degree[i] += weight * std::exp(-std::min(*age / kDecayAges[i], 30.0F));
  }
}

void NodeProfiles::History::AddUnvouched(const History& other) {
  const auto add = [](float& vouched, float unvouched) {
    vouched += std::min(unvouched, 1 + kUnvouchedPerVouched * vouched);
  };
  add(later, other.later);
  for (size_t i = 0; i < kDecayAges.size(); ++i)
    add(when_set.decayed_degree[i], other.when_set.decayed_degree[i]);
  when_set.latest_age = std::min(when_set.latest_age, other.when_set.latest_age);
}

float NodeProfiles::EarnedBy(const Graph& graph, NodeId node) const {
  if (trust_ == nullptr) return graph.InDegree(node);
  double earned = 0;
  graph.In(node).ForEach(
      [&](NodeId follower) { earned += trust_->WorthOfFollowBy(graph, follower); });
  return earned;
}

NodeProfiles::History NodeProfiles::FollowersOf(const Graph& graph, NodeId node) const {
  History vouched;
  History unvouched;
  const uint32_t stride = graph.InDegree(node) / kMostFollowersTimed + 1;
  graph.In(node).ForEach([&](NodeId follower) {
    if (follower % stride != 0) return;
    const LinkEdit link{follower, node, *graph.Out(follower).Find(node)};
    const float worth = WorthOfFollowBy(graph, follower);
    if (worth > 0) vouched.Add(*clock_, link, stride * worth);
    if (worth < 1) unvouched.Add(*clock_, link, stride * (1 - worth));
  });
  vouched.AddUnvouched(unvouched);
  return vouched;
}

void NodeProfiles::Update(const Graph& graph, std::span<const NodeId> nodes, int threads) {
  std::vector<uint32_t> mutual(nodes.size());
  std::vector<float> earned(nodes.size());
  std::vector<History> following(timed() ? nodes.size() : 0);
  std::vector<History> followed(following.size());
  const auto profile = [&](size_t i) {
    const NodeId node = nodes[i];
    if (graph.undirected()) {
      mutual[i] = graph.OutDegree(node);
    } else {
      graph.Out(node).ForEachCommon(graph.In(node), [&](NodeId) { ++mutual[i]; });
    }
    earned[i] = EarnedBy(graph, node);
    if (!timed()) return;
    graph.Out(node).ForEachFrom(0, [&](NodeId target, Time time) {
      following[i].Add(*clock_, {node, target, time}, 1);
      return true;
    });
    followed[i] = FollowersOf(graph, node);
  };
  Chunks(nodes.size()).InParallel(threads, [&](size_t, size_t begin, size_t count) {
    for (size_t i = begin; i < begin + count; ++i) profile(i);
  });

  mutual_.Grow(graph.node_count());
  earned_.Grow(graph.node_count());
  for (size_t i = 0; i < nodes.size(); ++i) {
    mutual_.Edit(nodes[i]) = mutual[i];
    earned_.Edit(nodes[i]) = earned[i];
  }
  if (!timed()) return;
  updated_.insert(updated_.end(), nodes.begin(), nodes.end());
  following_.Grow(graph.node_count());
  followed_.Grow(graph.node_count());
  for (size_t i = 0; i < nodes.size(); ++i) {
    following_.Edit(nodes[i]) = following[i];
    followed_.Edit(nodes[i]) = followed[i];
  }
}

void NodeProfiles::AppendRevalued(const Graph& before, const Graph& graph,
                                  std::vector<NodeId>& edited) const {
  for (size_t i = 0, count = edited.size(); i < count; ++i) {
    const NodeId node = edited[i];
    if (node < before.node_count() && WorthOfFollowBy(before, node) != WorthOfFollowBy(graph, node))
      graph.Out(node).ForEach([&](NodeId target) { edited.push_back(target); });
  }
}

void NodeProfiles::Finish(const Graph& graph) {
  most_followed_.clear();
  graph.ForEachByPopularity([&](NodeId node) {
    most_followed_.push_back(node);
    return most_followed_.size() < kMostFollowed;
  });
  if (!timed()) return;
  growth_ = clock_->Growth(graph);
  for (size_t i = 0; i < kDecayAges.size(); ++i) {
    const float elapsed = growth_ / kDecayAges[i];
    old_weight_[i] = std::exp(-std::min(elapsed, 30.0F));
    later_weight_[i] = elapsed > 0 ? -std::expm1(-elapsed) / elapsed : 1;
  }
  const auto terms_of = [&](NodeId node) -> TrendIndex::Terms {
    if (node >= followed_.size()) return {};
    return {followed_[node].when_set.decayed_degree[kTrendAge], followed_[node].later};
  };
  trends_.Update(graph, std::exchange(updated_, {}), terms_of);
  trending_ =
      trends_.Top(graph, {old_weight_[kTrendAge], later_weight_[kTrendAge]}, kTrending, terms_of);
}

void NodeProfiles::Clear(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) {
    if (node < mutual_.size()) earned_.Edit(node) = mutual_.Edit(node) = 0;
    if (node < followed_.size()) following_.Edit(node) = followed_.Edit(node) = {};
  }
  for (std::vector<NodeId>* list : {&trending_, &most_followed_})
    std::erase_if(*list, [&](NodeId node) { return std::ranges::binary_search(nodes, node); });
}

Recency NodeProfiles::RecencyOf(const Histories& histories, NodeId node) const {
  if (node >= histories.size()) return {};
  const History& history = histories[node];
  Recency now;
  for (size_t i = 0; i < kDecayAges.size(); ++i) {
    now.decayed_degree[i] =
        history.when_set.decayed_degree[i] * old_weight_[i] + history.later * later_weight_[i];
  }
  now.latest_age = history.later > 0 ? growth_ / (history.later + 1)
                                     : std::min(history.when_set.latest_age + growth_, 1.0F);
  return now;
}

}  // namespace linkrec
