#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/ranker/network.h"
#include "core/training/ranker/training_set.h"

namespace linkrec {

// Returns a network that maximises the weighted likelihood of the labels, found by Adam with weight
// decay. `timed` says which features the examples have. Fails only if `progress` cancels it.
absl::StatusOr<Network> TrainNetwork(std::span<const UserExamples> users, bool timed,
                                     size_t attribute_count, uint64_t seed,
                                     const Progress& progress);

}  // namespace linkrec
