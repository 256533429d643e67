#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/graph/graph.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// Compares scorers on copies of the graph from which links are hidden, with models trained on those
// copies and answers from the code that serves requests. The settings are within their limits.
absl::StatusOr<v1::Evaluation> Evaluate(const Graph& graph, const v1::EvaluationSettings& settings,
                                        const Progress& progress);

}  // namespace linkrec
