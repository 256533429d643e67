// Lists and estimates by the trained model ORFP. Any source or target may be kNoNode.

#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/orfp/model.h"

namespace linkrec {

// Scores every node and returns the best `length`. If the source is kNoNode, it returns the most
// followed nodes.
std::vector<Suggestion> OrfpList(const Graph& graph, const orfp::Model& model, NodeId source,
                                 const CandidateFilter& filter, size_t length);

Estimate OrfpEstimate(const orfp::Model& model, NodeId source, NodeId target);

}  // namespace linkrec
