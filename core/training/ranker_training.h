#pragma once

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/scorers/live_model.h"
#include "core/training/plan.h"

namespace linkrec {

struct RankerTraining {
  v1::RankerReport report;
  // This is null unless the ranker won against the closed-form scorers.
  std::shared_ptr<const Ranker> ranker;
};

// Trains a ranker, by replay if the links' times allow it, and otherwise on random hold-outs. The
// number of users that it learns from is bounded. A graph that is too small to compare scorers on
// gets pi.
//
// `served` is the model behind `auto`, or null. If its ranker is clearly better than the new one,
// the result has that one's network.
absl::StatusOr<RankerTraining> TrainRanker(const Graph& graph, const TrainingPlan& plan,
                                           const LiveModel* served, const Progress& progress);

// Returns about how many bytes that needs. A replay takes more if there is room.
double MemoryForRanker(const Graph& graph);

}  // namespace linkrec
