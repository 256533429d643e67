#pragma once

#include <Eigen/Core>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/training/orfp/settings.h"

namespace linkrec::orfp {

// Positions to start training from, a column for each node. The first coordinate is the
// standardised ln(1 + degree); a directed graph takes two, out and in, if there is room. The others
// place nodes of one community together: they come from the top eigenvectors of D^−½ S D^−½, where
// S is the symmetrised adjacency matrix and D holds each degree plus the mean degree.
absl::StatusOr<Eigen::MatrixXf> StartingPoint(const Graph& graph, const Settings& settings,
                                              const Progress& progress);

}  // namespace linkrec::orfp
