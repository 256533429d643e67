#pragma once

#include <vector>

#include "core/evaluation/list_metrics.h"
#include "core/scorers/scorer_table.h"
#include "linkrec/v1/jobs.pb.h"

namespace linkrec {

// One scorer's results over the runs of an evaluation so far.
struct ScorerTally {
  // Returns the means. `automatic` is the tally of `auto` on the same lists, or null.
  v1::ScorerQuality Quality(const ScorerTally* automatic) const;

  Scorer scorer;
  std::vector<double> aucs;
  BandedMetrics with_follow_backs;
  BandedMetrics without_follow_backs;
};

}  // namespace linkrec
