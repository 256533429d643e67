#include "core/results/intervals.h"

#include <algorithm>
#include <cmath>

namespace linkrec {
namespace {

constexpr double kErrorRate = 0.05;
constexpr double kNormalQuantile = 1.959964;
// The sequence is tightest at about eight times this many follows, where a difference of a fifth
// begins to show.
constexpr double kFollowsOfMixture = 200;

double Variance(double users, double follows, double squares) {
  return std::max(squares - follows * follows / users, 0.0) / (users - 1);
}

}  // namespace

Interval RateInterval(const ShownCounts& outcome) {
  if (outcome.shown == 0) return {0, 1};
  const double shown = outcome.shown;
  const double followed = outcome.followed;
  const double z2 = kNormalQuantile * kNormalQuantile;
  const double middle = followed + z2 / 2;
  const double radius = kNormalQuantile * std::sqrt(followed * (1 - followed / shown) + z2 / 4);
  return {outcome.followed == 0 ? 0 : (middle - radius) / (shown + z2),
          std::min((middle + radius) / (shown + z2), 1.0)};
}

double FollowsPerUser(const Arm& arm) {
  return arm.users == 0 ? 0 : 1.0 * arm.outcome.followed / arm.users;
}

std::optional<Interval> DifferenceInterval(const Experiment& experiment, size_t arm) {
  const Arm& first = experiment.arms[0];
  const Arm& other = experiment.arms[arm];
  const uint64_t follows = first.outcome.followed + other.outcome.followed;
  if (std::min(first.users, other.users) < kFewestUsersOfArm || follows < kFewestFollowsOfArms)
    return std::nullopt;
  const double pooled =
      Variance(first.users + other.users, follows, first.squared_follows + other.squared_follows);
  double variance = 0;
  for (const Arm* one : {&first, &other}) {
    variance +=
        std::max(pooled, Variance(one->users, one->outcome.followed, one->squared_follows)) /
        one->users;
  }
  const double t = follows / kFollowsOfMixture;
  const double comparisons = experiment.arms.size() - 1;
  const double radius =
      std::sqrt(variance * (1 + 1 / t) * (std::log1p(t) + 2 * std::log(comparisons / kErrorRate)));
  const double difference = FollowsPerUser(other) - FollowsPerUser(first);
  return Interval{difference - radius, difference + radius};
}

}  // namespace linkrec
