#include "core/training/orfp/zero_links.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"

namespace linkrec::orfp {
namespace {

constexpr size_t kGridColumns = 16;
// This bounds the attempts in a graph that is nearly complete.
constexpr double kLeastHitRate = 0.1;
// For a small graph, the counts are averaged over enough sweeps to make this many attempts.
constexpr double kFewestCounted = 20'000;

}  // namespace

template <typename Visit>
void ZeroLinks::ForEachFar(NodeId first, size_t count, double share, Random& random,
                           Visit visit) const {
  const size_t nodes = graph_.node_count();
  const auto attempt = [&](NodeId source, NodeId target) {
    if (source != target && !graph_.HasLink(source, target)) visit(source, target);
  };
  if (settings_.sampling == Sampling::kGrid) {
    // These rows make one band of tiles.
    for (size_t tile = 0; tile < kGridColumns; ++tile) {
      for (uint64_t i = random.Round(share * attempts_ * count / nodes / kGridColumns); i > 0;
           --i) {
        const NodeId source = first + random.Below(count);
        attempt(source, (tile * nodes + random.Below(nodes)) / kGridColumns);
      }
    }
    return;
  }
  for (NodeId source = first; source < first + count; ++source) {
    const double part = settings_.sampling == Sampling::kWeighted
                            ? games_.Degree(source) / degree_sum_
                            : 1.0 / nodes;
    for (uint64_t i = random.Round(share * attempts_ * part); i > 0; --i) {
      attempt(source, random.Below(nodes));
    }
  }
}

template <typename Visit>
void ZeroLinks::ForEachNear(NodeId first, size_t count, double share, Random& random,
                            Visit visit) const {
  if (walks_ == 0) return;
  for (NodeId source = first; source < first + count; ++source) {
    const size_t degree = graph_.OutDegree(source);
    if (degree == 0) continue;
    for (uint64_t i = random.Round(share * walks_ * degree); i > 0; --i) {
      const NodeId target = Hop(Hop(source, random), random);
      if (target != kNoNode && target != source && !graph_.HasLink(source, target)) {
        visit(source, target);
      }
    }
  }
}

NodeId ZeroLinks::Hop(NodeId node, Random& random) const {
  const size_t degree = begins_[node + 1] - begins_[node];
  return degree == 0 ? kNoNode : followed_[begins_[node] + random.Below(degree)];
}

float ZeroLinks::GameWeight(NodeId source, NodeId target) const {
  return games_.Keeps(settings_.game, source, target) ? 1 : settings_.doubted_weight;
}

ZeroLinks::ZeroLinks(const Graph& graph, const Settings& settings)
    : graph_(graph), settings_(settings), games_(graph) {
  const double non_links = graph.pair_count() - graph.link_count();
  const double hit_rate = non_links / graph.pair_count() * (1 - 1.0 / graph.node_count());
  const double near_share = settings.near_share.value_or(0);
  attempts_ = (1 - near_share) * settings.zero_links * graph.link_count() /
              std::max(hit_rate, kLeastHitRate);
  for (NodeId node = 0; node < graph.node_count(); ++node) degree_sum_ += games_.Degree(node);

  if (near_share > 0) {
    const int entries_per_link = graph.undirected() ? 2 : 1;
    walks_ = near_share * settings.zero_links / entries_per_link;
    followed_.reserve(entries_per_link * graph.link_count());
    begins_.resize(graph.node_count() + 1);
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      graph.Out(node).ForEach([&](NodeId target) { followed_.push_back(target); });
      begins_[node + 1] = followed_.size();
    }
  }

  Random random{settings.seed};
  double weight = 0;
  const auto tally = [&](NodeId i, NodeId j) {
    ++counts_.drawn;
    counts_.kept_by_connections += games_.Keeps(Game::kConnections, i, j) ? 1 : 0;
    counts_.kept_by_co_author += games_.Keeps(Game::kCoAuthor, i, j) ? 1 : 0;
  };
  const Chunks chunks(graph.node_count());
  const double sweeps = std::ceil(kFewestCounted / attempts_);
  for (size_t chunk = 0; chunk < chunks.count(); ++chunk) {
    ForEachFar(chunks.Begin(chunk), chunks.Size(chunk), sweeps, random, [&](NodeId i, NodeId j) {
      tally(i, j);
      weight += GameWeight(i, j);
    });
    ForEachNear(chunks.Begin(chunk), chunks.Size(chunk), sweeps, random, tally);
  }
  for (uint64_t* count :
       {&counts_.drawn, &counts_.kept_by_connections, &counts_.kept_by_co_author}) {
    *count = std::llround(*count / sweeps);
  }
  sampled_share_ = RecipeFor(settings).far_weight * weight / sweeps / non_links;
}

void ZeroLinks::Draw(NodeId first, size_t count, double share, Random& random,
                     std::vector<Example>& out) const {
  const auto append_with = [&](float full_weight) {
    return [&, full_weight](NodeId source, NodeId target) {
      const float weight = full_weight * GameWeight(source, target);
      if (weight > 0) out.push_back({source, target, weight, false});
    };
  };
  ForEachFar(first, count, share, random, append_with(RecipeFor(settings_).far_weight));
  ForEachNear(first, count, share, random, append_with(1));
}

}  // namespace linkrec::orfp
