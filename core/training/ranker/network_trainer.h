#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/ranker/network.h"
#include "core/training/ranker/training_set.h"

namespace linkrec {

struct Regimen {
  // The future is not quite like the past, so a forecast must fit its examples less closely.
  static Regimen ForForecast() { return {.epochs = 4, .weight_decay = 0.3F}; }

  size_t epochs = 5;
  float weight_decay = 0.1F;
};

// Maximises the weighted likelihood of the labels, by Adam with weight decay. The network ignores
// its last `ignored_features` inputs. There is at least one example.
absl::StatusOr<Network> TrainNetwork(const std::vector<UserExamples>& users, int ignored_features,
                                     uint64_t seed, const Progress& progress,
                                     const Regimen& regimen = {});

}  // namespace linkrec
