#pragma once

#include <Eigen/Core>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/training/orfp/settings.h"

namespace linkrec::orfp {

// Returns the positions that training starts from, with a column for each node. The first
// coordinate is the standardised ln(1 + degree). A directed graph uses two such coordinates, for
// out and in, if the dimension allows. The others place the nodes of one community together. They
// come from the top eigenvectors of D^−½ S D^−½, where S is the symmetrised adjacency matrix and D
// holds each degree plus the mean degree.
absl::StatusOr<Eigen::MatrixXf> StartingPoint(const Graph& graph, const Settings& settings,
                                              const Progress& progress);

}  // namespace linkrec::orfp
