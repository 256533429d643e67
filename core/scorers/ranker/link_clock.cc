#include "core/scorers/ranker/link_clock.h"

#include <algorithm>
#include <cmath>

namespace linkrec {
namespace {

// Beyond this many of its decay ages a weight is taken as 0, which avoids denormal numbers.
constexpr float kMostDecay = 20;

FloatRow WeightsAt(float age) {
  FloatRow row{};
  row[LinkClock::kAge] = age;
  if (age >= 1) return row;
  for (size_t i = 0; i < kDecayAges.size(); ++i) {
    if (age < kMostDecay * kDecayAges[i]) row[i] = std::exp(-age / kDecayAges[i]);
  }
  row[LinkClock::kFreshness] = 1 / (1 + age / LinkClock::kHalfFresh);
  return row;
}

}  // namespace

LinkClock::LinkClock(const RecentLinks& links, size_t resolution) {
  const size_t window = std::max<size_t>(links.window(), 1);
  // The ranks grow by one at first, and then by a constant factor that leads to the window's end.
  constexpr size_t kExactLevels = 32;
  const double factor = std::pow(1.0 * window / kExactLevels, 1.0 / (kLevels - kExactLevels));
  double geometric = kExactLevels;
  size_t count = 0;
  for (size_t level = 0; level < kLevels; ++level) {
    ++count;
    if (level >= kExactLevels) count = std::max<size_t>(count, geometric *= factor);
    count = level + 1 == kLevels ? window : std::min(count, window);
    times_[level] = links.TimeAt(count - 1);
    weights_[level] = WeightsAt(1.0F * std::clamp(resolution, count, window) / window);
  }
}

}  // namespace linkrec
