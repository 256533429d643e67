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
void ZeroLinks::ForEachDraw(NodeId first, size_t count, double share, Random& random,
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

ZeroLinks::ZeroLinks(const Graph& graph, const Settings& settings)
    : graph_(graph), settings_(settings), games_(graph) {
  const double non_links = graph.pair_count() - graph.link_count();
  const double hit_rate = non_links / graph.pair_count() * (1 - 1.0 / graph.node_count());
  attempts_ = settings.zero_links * graph.link_count() / std::max(hit_rate, kLeastHitRate);
  for (NodeId node = 0; node < graph.node_count(); ++node) degree_sum_ += games_.Degree(node);

  Random random{settings.seed};
  double weight = 0;
  const Chunks chunks(graph.node_count());
  const double sweeps = std::ceil(kFewestCounted / attempts_);
  for (size_t chunk = 0; chunk < chunks.count(); ++chunk) {
    ForEachDraw(chunks.Begin(chunk), chunks.Size(chunk), sweeps, random, [&](NodeId i, NodeId j) {
      ++counts_.drawn;
      counts_.kept_by_connections += games_.Keeps(Game::kConnections, i, j) ? 1 : 0;
      counts_.kept_by_co_author += games_.Keeps(Game::kCoAuthor, i, j) ? 1 : 0;
      weight += games_.Keeps(settings.game, i, j) ? 1 : settings.doubted_weight;
    });
  }
  for (uint64_t* count :
       {&counts_.drawn, &counts_.kept_by_connections, &counts_.kept_by_co_author}) {
    *count = std::llround(*count / sweeps);
  }
  sampled_share_ = weight / sweeps / non_links;
}

void ZeroLinks::Draw(NodeId first, size_t count, double share, Random& random,
                     std::vector<Example>& out) const {
  ForEachDraw(first, count, share, random, [&](NodeId source, NodeId target) {
    const float weight =
        games_.Keeps(settings_.game, source, target) ? 1 : settings_.doubted_weight;
    if (weight > 0) out.push_back({source, target, weight, false});
  });
}

}  // namespace linkrec::orfp
