// Answers by the learned ranker, for the source of a neighborhood that was walked on the same
// sources. A pair gets the same estimate from both functions.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/ranker/network.h"

namespace linkrec {

// The best of the candidate pool. For a node that the graph has never seen, that has only popular
// ones.
std::vector<Suggestion> RankerList(const FeatureSources& sources, const Network& network,
                                   const Neighborhood& neighborhood, const CandidateFilter& filter,
                                   size_t length);

// A target may be kNoNode.
std::vector<Estimate> RankerEstimates(const FeatureSources& sources, const Network& network,
                                      const Neighborhood& neighborhood,
                                      std::span<const NodeId> targets);

}  // namespace linkrec
