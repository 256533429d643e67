#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/evaluation/hold_outs.h"
#include "core/scorers/ranker/ranker.h"
#include "core/training/orfp_validation.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

struct RankerTraining {
  v1::RankerReport report;
  // This is null unless the ranker beat every closed-form scorer.
  std::shared_ptr<const Ranker> ranker;
};

// Returns the outcome for a graph that is too small to compare scorers on: pi is served.
RankerTraining NoRanker();

// Trains a ranker to tell which pairs of a sample of users are hidden links of the hold-outs.
// Everything that features come from, ORFP included, is built anew on each hold-out's known links.
// The number of users is bounded, so on a large graph only the training of ORFP takes longer.
//
// `first` is the first hold-out, and `first_orfp` was trained on it.
absl::StatusOr<RankerTraining> TrainRanker(const Graph& graph, const HoldOuts& hold_outs,
                                           const Split& first, const ValidatedOrfp& first_orfp,
                                           bool with_orfp_features, const Progress& progress);

}  // namespace linkrec
