#pragma once

#include <Eigen/Core>

#include "core/base/progress.h"
#include "core/training/orfp/settings.h"
#include "core/training/orfp/zero_links.h"

namespace linkrec::orfp {

// The ORFP paper's Algorithm 1. In each sweep the links and fresh 0-links are cut into blocks, each
// block runs variational EM on its own copy of its nodes' positions, and the copies are averaged.
//
// A block is a piece of one row of the adjacency matrix (or, if directed, also of one column): at
// most `block_size` links, and the 0-links that go with them. The paper's square tiles of a sparse
// matrix hold almost no links, and learn nothing.
absl::Status TrainLocal(const Graph& graph, const Settings& settings, const ZeroLinks& zero_links,
                        Eigen::MatrixXf& positions, const Progress& progress);

}  // namespace linkrec::orfp
