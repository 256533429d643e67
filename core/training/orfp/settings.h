#pragma once

#include <cstdint>

#include "core/graph/graph.h"

namespace linkrec::orfp {

enum class Inference { kShared, kLocal };
enum class Game { kNone, kConnections, kCoAuthor };
enum class Sampling { kUniform, kWeighted, kGrid };

// The settings of a training run, which docs/orfp.md explains. Comments give the symbols used
// there. Where 0 is the initial value, WithDefaults replaces it by one that suits the graph and the
// other settings.
struct Settings {
  bool operator==(const Settings&) const = default;

  Inference inference = Inference::kShared;
  int dimension = 8;  // r
  double gamma = 0;
  Game game = Game::kNone;
  Sampling sampling = Sampling::kUniform;
  int sweeps = 0;
  uint64_t seed = 0;
  int block_size = 5;    // τ, for the local trainer
  int centres = 32;      // m
  double amplitude = 3;  // a
  double noise = 0;      // σ
  double prior = 0.5;    // λ
  // How many 0-links, which are pairs without a link, are drawn for each link.
  double zero_links = 1;
  // The weight of a 0-link that the game doubts. A weight of 0 drops it.
  double doubted_weight{};
  // The value 0 means all cores. The number of threads does not change the result.
  int threads{};
};

Settings WithDefaults(Settings settings, const Graph& graph);

// Returns the number of mini-batches into which the shared trainer cuts a sweep.
int BatchesPerSweep(const Graph& graph);

}  // namespace linkrec::orfp
