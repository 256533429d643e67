// Answers by ORFP. Any source or target may be kNoNode.

#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/orfp/model.h"

namespace linkrec {

// The exact top `length` of all nodes. A node that the graph has never seen gets the most followed.
std::vector<Suggestion> OrfpList(const Graph& graph, const orfp::Model& model, NodeId source,
                                 const CandidateFilter& filter, size_t length);

Estimate OrfpEstimate(const orfp::Model& model, NodeId source, NodeId target);

}  // namespace linkrec
