#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/graph/graph.h"
#include "core/scorers/live_model.h"
#include "core/training/plan.h"

namespace linkrec {

// Fails if the training of the plan's first model would not fit into the memory that is left.
absl::Status CheckMemoryFor(const Graph& graph, const TrainingPlan& plan);

// Each of these trains one model, which has yet to catch up with a graph. The same members, links
// and arguments give the same model, whatever nodes the graph has had and deleted.

// Trains the model for `auto`. `served` is the one that is there now, or null; see TrainRanker.
absl::StatusOr<LiveModel> TrainAutoModel(const Graph& whole, Revision revision,
                                         const TrainingPlan& plan, const LiveModel* served,
                                         const Progress& progress);

// A twin that is trained without a tenth of the links gives this one's validation figures.
absl::StatusOr<LiveModel> TrainOrfpModel(const Graph& whole, Revision revision,
                                         const TrainingPlan& plan, const Progress& progress);

}  // namespace linkrec
