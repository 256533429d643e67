#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/ranker/network.h"
#include "core/training/ranker/training_set.h"

namespace linkrec {

struct NetworkSettings {
  // The future differs from the past, so a network that forecasts must fit its examples less
  // closely.
  static NetworkSettings ForForecast() { return {.epochs = 4, .weight_decay = 0.3F}; }

  size_t epochs = 5;
  float weight_decay = 0.1F;
};

// Returns a network that maximises the weighted likelihood of the labels, found by Adam with weight
// decay. It ignores the features in `ignored_rows`. There must be at least one example. Fails only
// if `progress` cancels it.
absl::StatusOr<Network> TrainNetwork(const std::vector<UserExamples>& users,
                                     std::span<const int> ignored_rows, uint64_t seed,
                                     const Progress& progress,
                                     const NetworkSettings& settings = {});

}  // namespace linkrec
