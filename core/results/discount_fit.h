// Learns how quickly a graph's users tire of an account, from the impressions that it remembers.
//
// Within one list, the chance that a follow goes to a suggestion is taken to be proportional to
//
//   exp(a * merit - b * ln(rank) - c * exposure),
//
// with merit and exposure as in core/recommend/discount.h. Only suggestions of the same list are
// compared, so users who visit often and follow little do not pass for tired ones. The best order
// is then that of merit - (c / a) * exposure, which gives the discount 1 - exp(-c / a). The three
// weights have normal priors around the default, and the recovery time is the likeliest of five.

#pragma once

#include <cstdint>
#include <optional>

#include "core/graph/impressions.h"

namespace linkrec {

// It takes this many follows, in lists whose accounts differ in their exposure.
inline constexpr uint64_t kFewestFollowsToLearn = 200;

// Returns nothing if there are too few. The time that it takes is bounded, but for one pass over
// the impressions. The result depends only on the impressions, and has no `learned_at`.
std::optional<LearnedDiscount> FitDiscount(const Impressions& impressions);

}  // namespace linkrec
