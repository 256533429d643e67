#pragma once

#include <Eigen/Core>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/orfp/model.h"
#include "core/training/orfp/settings.h"
#include "core/training/orfp/zero_links.h"

namespace linkrec::orfp {

// Both functions need settings whose defaults are filled in. They set only the kernel, the
// coupling, the bias and the positions of the result.

// Moves the positions and fits the shared process together, by Adam steps on mini-batches of links
// and fresh 0-links. Noise on the positions stands in for their posterior spread.
absl::StatusOr<Parameters> TrainShared(const Graph& graph, const Settings& settings,
                                       const ZeroLinks& zero_links, Eigen::MatrixXf positions,
                                       const Progress& progress);

// Fits the shared process to positions that stay as they are.
absl::StatusOr<Parameters> FitProcess(const Graph& graph, const Settings& settings,
                                      const ZeroLinks& zero_links, Eigen::MatrixXf positions,
                                      const Progress& progress);

}  // namespace linkrec::orfp
