// How sure the counts of what was followed are. All intervals are for 95%.

#pragma once

#include <cstddef>
#include <optional>

#include "core/graph/experiment.h"

namespace linkrec {

struct Interval {
  double low = 0;
  double high = 0;
};

// Returns Wilson's interval of followed / shown, which is all of [0, 1] if nothing was shown.
Interval RateInterval(const ShownCounts& outcome);

// Returns 0 for an arm without users.
double FollowsPerUser(const Arm& arm);

// Returns the interval of one arm's follows a user, less those of the first arm, or nothing while
// there are too few users or follows for one.
//
// Each user is one sample, however many lists they saw. The interval is a confidence sequence with
// a normal mixture (Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas, "Time-uniform central limit
// theory and asymptotic confidence sequences"), so it holds at all looks together. In place of the
// usual 1.96 standard errors it spans
//
//   sqrt((1 + 1/t) * (ln(1 + t) + 2 ln(comparisons / 0.05)))
//
// of them, which is 3 to 4. Here t is the two arms' follows over 200: follows, and not users,
// measure what is known, because the same users go on following. Each arm is given at least the
// variance of both together, so that a small arm that has had no follows yet does not seem sure.
std::optional<Interval> DifferenceInterval(const Experiment& experiment, size_t arm);

}  // namespace linkrec
