// Lists and estimates by the learned ranker, for the source of a neighborhood. The neighborhood
// must have been walked with times if the ranker needs them, and with its attributes. Both
// functions give a pair the same estimate.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/ranker/ranker.h"

namespace linkrec {

// Returns the best `depth` nodes of the candidate pool for a list of `length`. If the source is
// kNoNode, the pool has only popular nodes.
std::vector<Suggestion> RankerList(const Ranker& ranker, const Neighborhood& neighborhood,
                                   const CandidateFilter& filter, size_t length, size_t depth);

// Returns one estimate for each target. A target may be kNoNode.
std::vector<Estimate> RankerEstimates(const Ranker& ranker, const Neighborhood& neighborhood,
                                      std::span<const NodeId> targets);

}  // namespace linkrec
