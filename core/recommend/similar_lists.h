#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/formulas/node_sums.h"

namespace linkrec {

// Returns the nodes most like `node`. Similarity is the mean of two cosines: that of the two nodes'
// followers, and that of the nodes they follow. The most followed nodes fill a short list, and make
// up the whole list if `node` is kNoNode. The filter must exclude `node`. `sums` is scratch space.
//
// To bound the work, a side with more than 2,000 neighbours is sampled evenly, and a neighbour that
// leads on to more than 5,000 nodes is skipped.
std::vector<Suggestion> SimilarList(const Graph& graph, NodeId node, const CandidateFilter& filter,
                                    size_t length, NodeSums& sums);

}  // namespace linkrec
