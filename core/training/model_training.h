#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/graph/graph.h"
#include "core/scorers/live_model.h"
#include "core/training/plan.h"

namespace linkrec {

// Fails if training would not fit into the memory that is left.
absl::Status CheckMemoryFor(const Graph& graph, const TrainingPlan& plan);

// Trains one model, which has yet to catch up with a graph. A twin of ORFP that is trained without
// a tenth of the links gives the validation figures, and the ranker's features. The same members,
// links and plan give the same model, whatever nodes the graph has had and deleted.
absl::StatusOr<LiveModel> TrainModel(const Graph& whole, Revision revision,
                                     const TrainingPlan& plan, const Progress& progress);

}  // namespace linkrec
