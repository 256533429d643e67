#pragma once

#include <cstdint>
#include <map>

#include "absl/status/status.h"
#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/evaluation/list_metrics.h"
#include "core/recommend/recommender.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// Compares a new ranker with the closed forms and with the served ranker, on the same lists.
class Contest {
 public:
  // `served` may be null, and must otherwise outlive this.
  Contest(const Ranker* served, int threads) : served_(served), threads_(threads) {}

  // Has every scorer make the test's lists. The profiles are those of its known graph. `blind` has
  // not learned from the hidden links, and gives the new ranker's recall. `challenger` is compared
  // with the served ranker: it is `blind` too, unless the served one has learned from those links.
  absl::Status Add(const ListTest& test, const NodeProfiles& profiles, const Ranker& blind,
                   const Ranker& challenger, const Progress& progress);

  // Whether there have been so few lists that the comparison is mostly chance.
  bool IsTooSmall() const;

  // Whether the challenger's recall is below the served ranker's by more than chance explains.
  bool ServedIsClearlyBetter() const;

  // Returns the recalls, and the scorer that `auto` should stand for. A ranker that uses attributes
  // gives newcomers what no formula can, so it wins unless a formula is clearly better for members.
  v1::RankerReport Report(bool undirected, bool uses_attributes) const;

 private:
  const Ranker* served_;
  int threads_;
  Recommender recommender_;
  Pool<Neighborhood> neighborhoods_{static_cast<size_t>(CoreCount())};
  // That of kRanker is the blind ranker's.
  std::map<Scorer, BandedMetrics> by_scorer_;
  BandedMetrics of_challenger_;
  BandedMetrics of_served_;
  // The number of lists whose links the served ranker has learned from.
  size_t seen_by_served_ = 0;
};

}  // namespace linkrec
