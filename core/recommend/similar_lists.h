#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/formulas/node_sums.h"

namespace linkrec {

// The nodes most like `node`, which may be kNoNode: by the mean of two cosines, of their followers
// and of whom they follow. The most followed fill a short list. The filter must exclude `node`.
//
// To bound the work, a side with more than 2,000 neighbours is sampled evenly, and a neighbour that
// leads on to more than 5,000 nodes is skipped.
std::vector<Suggestion> SimilarList(const Graph& graph, NodeId node, const CandidateFilter& filter,
                                    size_t length, NodeSums& sums);

}  // namespace linkrec
