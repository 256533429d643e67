#include "core/training/orfp/settings.h"

#include <algorithm>
#include <cmath>

namespace linkrec::orfp {
namespace {

constexpr int kLocalSweeps = 10;
constexpr int kSmoothDimension = 8;
constexpr uint64_t kFewLinks = 5000;

constexpr Recipe kSmooth = {.start_iterations = 40,
                            .start_spread = 1,
                            .centre_scale = 1,
                            .first_bias = 0,
                            .position_rate = 0.1F,
                            .weight_rate = 0.15F,
                            .far_weight = 1};

// In many dimensions, a node at the full spread is far from nearly all centres, and gets little
// gradient from them. So both the nodes and the centres start closer to the origin. Heavy 0-links
// turn the model's effort to the likeliest pairs, which are the ones that lists show.
constexpr Recipe kSharp = {.start_iterations = 30,
                           .start_spread = 0.6F,
                           .centre_scale = 0.35F,
                           .first_bias = -2,
                           .position_rate = 0.06F,
                           .weight_rate = 0.3F,
                           .far_weight = 4};

bool IsSharp(const Settings& settings) {
  return settings.inference == Inference::kShared && settings.dimension > kSmoothDimension;
}

// A tiny graph has too few links to fit a sharp model, and on a huge one it would cost too much.
int DimensionFor(const Graph& graph) {
  const uint64_t links = graph.link_count();
  if (links < kFewLinks || links > 30'000'000) return kSmoothDimension;
  return links > 10'000'000 ? 16 : 32;
}

}  // namespace

int BatchesPerSweep(const Graph& graph) {
  // Every step moves every node, so a batch with few links for each node saves little time and is
  // noisy.
  const uint64_t smallest_batch = std::max<uint64_t>(20'000, 2 * graph.node_count());
  return std::clamp<uint64_t>(graph.link_count() / smallest_batch, 1, 8);
}

Settings WithDefaults(Settings settings, const Graph& graph) {
  const bool local = settings.inference == Inference::kLocal;
  if (settings.dimension == 0) settings.dimension = local ? kSmoothDimension : DimensionFor(graph);
  const bool sharp = IsSharp(settings);
  if (settings.gamma == 0) settings.gamma = 1.0 / settings.dimension;
  if (settings.centres == 0) {
    settings.centres = sharp ? std::clamp(settings.dimension * 3 / 2, 32, 64) : 32;
  }
  if (settings.noise == 0) {
    settings.noise = std::min(sharp ? 0.4 : 0.3, 0.125 * std::sqrt(settings.dimension));
  }
  if (settings.prior == 0) settings.prior = sharp ? 0.3 : 0.5;
  if (settings.zero_links == 0) settings.zero_links = sharp ? 3 : 1;
  if (!settings.near_share) settings.near_share = sharp ? 0.1 : 0;
  if (settings.sweeps == 0) {
    const int usual_steps = sharp ? 144 : 120;
    const int steps = graph.link_count() < kFewLinks ? 500 : usual_steps;
    settings.sweeps = local ? kLocalSweeps : steps / BatchesPerSweep(graph);
  }
  return settings;
}

const Recipe& RecipeFor(const Settings& settings) { return IsSharp(settings) ? kSharp : kSmooth; }

}  // namespace linkrec::orfp
