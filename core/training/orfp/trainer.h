#pragma once

#include <Eigen/Core>
#include <optional>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/orfp/model.h"
#include "core/training/orfp/settings.h"
#include "core/training/orfp/zero_links.h"

namespace linkrec::orfp {

struct Training {
  Model model;
  // These have the defaults filled in.
  Settings settings;
  ZeroLinkCounts zero_links;
};

// Fails for a graph that has no links, or that has every possible link.
absl::Status CheckLearnable(const Graph& graph);

// Trains a model. The same graph and settings give the same model on any number of threads. Fails
// with CANNOT_TRAIN if there is nothing to learn from. `start` replaces the usual starting point.
absl::StatusOr<Training> Train(const Graph& graph, const Settings& settings,
                               const Progress& progress = {},
                               std::optional<Eigen::MatrixXf> start = std::nullopt);

// Fits the process to the starting point without moving it. That is the baseline which training has
// to beat.
absl::StatusOr<Training> FitStartingPoint(const Graph& graph, const Settings& settings);

}  // namespace linkrec::orfp
