// Accounts that were shown and passed over sink, and recover with time. An account's exposure is
//
//   e = the sum over its showings of 2^(-age / recovery time),
//
// and its chance is multiplied by (1 - discount)^e. That chance is the ranker's probability. Other
// scorers' scores have no scale, so there it is taken to be 1 / (rank + 2).

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/graph/impressions.h"
#include "core/recommend/suggestion.h"

namespace linkrec {

// Returns what one showing adds to the exposure after that many seconds.
inline double ExposureAfter(Time age, double recovery_days) {
  return std::exp2(-std::max<Time>(age, 0) / (recovery_days * kSecondsADay));
}

// Returns the logarithm of the chance of the suggestion at that index of its scorer's list.
inline double MeritOf(const Estimate& estimate, size_t index) {
  return estimate.probability ? std::log(*estimate.probability) : -std::log(index + 3.0);
}

// One user's discount of each account. It is immutable.
class Discount {
 public:
  // The history may be null.
  Discount(const History* history, const Arrangement& arrangement, Time now);

  // Counts the accounts that sink. A scorer's list must be longer by this many to fill their
  // places.
  size_t sinking_count() const { return log_kept_ < 0 ? seen_.size() : 0; }

  // Sets `times_shown` and `discount`, and returns the logarithm of the share that is kept.
  double Mark(Suggestion& item) const;

  // Marks a scorer's list, gives it its merits, and sorts it by the chances that remain. Accounts
  // that have not sunk keep their order, and those that are held back stay last.
  void Apply(std::vector<Suggestion>& list) const;

 private:
  struct Seen {
    uint32_t times = 0;
    double exposure = 0;
  };

  double log_kept_;
  absl::flat_hash_map<NodeId, Seen> seen_;
};

}  // namespace linkrec
