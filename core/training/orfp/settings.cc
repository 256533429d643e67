#include "core/training/orfp/settings.h"

#include <algorithm>
#include <cmath>

namespace linkrec::orfp {
namespace {

constexpr int kLocalSweeps = 10;

}  // namespace

int BatchesPerSweep(const Graph& graph) {
  // Every step moves every node, so a batch with few links for each node saves little time and is
  // noisy.
  const uint64_t smallest_batch = std::max<uint64_t>(20'000, 2 * graph.node_count());
  return std::clamp<uint64_t>(graph.link_count() / smallest_batch, 1, 8);
}

Settings WithDefaults(Settings settings, const Graph& graph) {
  if (settings.gamma == 0) settings.gamma = 1.0 / settings.dimension;
  if (settings.noise == 0) settings.noise = std::min(0.3, 0.125 * std::sqrt(settings.dimension));
  if (settings.sweeps == 0) {
    const int steps = graph.link_count() < 5000 ? 500 : 120;
    settings.sweeps =
        settings.inference == Inference::kLocal ? kLocalSweeps : steps / BatchesPerSweep(graph);
  }
  return settings;
}

}  // namespace linkrec::orfp
