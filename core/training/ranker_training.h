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
  std::shared_ptr<const Ranker> ranker;  // null unless it beat every closed-form scorer
};

// The outcome for a graph that is too small to tell.
RankerTraining NoRanker();

// Learns a ranker from the hold-outs: for a sample of users, which of their pairs are hidden links.
// Everything that features come from, ORFP included, is built anew on each hold-out's known links.
// The number of users is bounded, so beyond some size a larger graph costs only its ORFP.
//
// `first` is the first hold-out, and `first_orfp` was trained on it.
absl::StatusOr<RankerTraining> TrainRanker(const Graph& graph, const HoldOuts& hold_outs,
                                           const Split& first, const ValidatedOrfp& first_orfp,
                                           bool with_orfp_features, const Progress& progress);

}  // namespace linkrec
