#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/scorers/ranker/ranker.h"

namespace linkrec {

struct Influence {
  std::string_view signal;  // These are words for people.
  double effect = 0;
};

// Returns what the features of each subject add to the target's log-odds, the strongest first. That
// is what the target loses if those features alone are set to their mean over the rivals. Weak
// effects are left out, and all if the network does not decide the target's score. The neighborhood
// is as for the ranker's lists.
std::vector<Influence> InfluencesOn(const Ranker& ranker, const Neighborhood& neighborhood,
                                    NodeId target, std::span<const NodeId> rivals);

}  // namespace linkrec
