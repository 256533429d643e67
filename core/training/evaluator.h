#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/graph/graph.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Compares scorers on copies of the graph from which links are hidden. Models are trained on those
// copies, and the answers come from the code that serves requests. The caller must have validated
// the settings. Fails with CANNOT_TRAIN if the graph has too few links, or is complete.
absl::StatusOr<v1::Evaluation> Evaluate(const Graph& graph, const v1::EvaluationSettings& settings,
                                        const Progress& progress);

}  // namespace linkrec
