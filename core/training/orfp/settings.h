#pragma once

#include <cstdint>
#include <optional>

#include "core/graph/graph.h"

namespace linkrec::orfp {

enum class Inference { kShared, kLocal };
enum class Game { kNone, kConnections, kCoAuthor };
enum class Sampling { kUniform, kWeighted, kGrid };

// The settings of a training run, which docs/orfp.md explains. Comments give the symbols used
// there. Where 0 or nothing is the initial value, WithDefaults replaces it by one that suits the
// graph and the other settings.
struct Settings {
  bool operator==(const Settings&) const = default;

  Inference inference = Inference::kShared;
  int dimension = 0;  // r
  double gamma = 0;
  Game game = Game::kNone;
  Sampling sampling = Sampling::kUniform;
  int sweeps = 0;
  uint64_t seed = 0;
  int block_size = 5;    // τ, for the local trainer
  int centres = 0;       // m
  double amplitude = 3;  // a
  double noise = 0;      // σ
  double prior = 0;      // λ
  // How many 0-links, which are pairs without a link, are drawn for each link.
  double zero_links = 0;
  // The share of those draws that follow two links from their source.
  std::optional<double> near_share;
  // The weight of a 0-link that the game doubts. A weight of 0 drops it.
  double doubted_weight{};
  // The value 0 means all cores. The number of threads does not change the result.
  int threads{};
};

Settings WithDefaults(Settings settings, const Graph& graph);

// The constants of training that no setting changes directly.
struct Recipe {
  // The subspace iterations that find the starting point's eigenvectors.
  int start_iterations;
  // The root mean square of the starting coordinates.
  float start_spread;
  // The centres are drawn towards the origin by this factor.
  float centre_scale;
  float first_bias;
  float position_rate;
  float weight_rate;
  // The weight of a 0-link that is not a near one. Links and near 0-links weigh 1.
  float far_weight;
};

// Returns the recipe of a sharp model if the shared trainer has more than 8 dimensions, and
// otherwise that of a smooth one. The settings must have their defaults filled in.
const Recipe& RecipeFor(const Settings& settings);

// Returns the number of mini-batches into which the shared trainer cuts a sweep.
int BatchesPerSweep(const Graph& graph);

}  // namespace linkrec::orfp
