#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/graph/graph.h"
#include "core/scorers/live_model.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

struct TrainingPlan {
  v1::OrfpSettings orfp;
  v1::Goal tune = v1::GOAL_UNSPECIFIED;
  bool orfp_only = false;
  bool with_orfp_features = true;  // for measuring what they add to the ranker
  int threads = 0;
};

// Fails if training would not fit into the memory that is left.
absl::Status CheckMemoryFor(const Graph& graph, const TrainingPlan& plan);

// Trains one model, not yet following any graph. A twin of ORFP that is trained without a tenth of
// the links gives the validation figures, and the ranker's features. The same graph and plan give
// the same model.
absl::StatusOr<LiveModel> TrainModel(const Graph& graph, Revision revision,
                                     const TrainingPlan& plan, const Progress& progress);

}  // namespace linkrec
