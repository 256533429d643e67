// Answers by the closed-form scorers. Any source or target may be kNoNode.

#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/formulas/two_hop_walk.h"
#include "core/scorers/scorer_table.h"

namespace linkrec {

// The top `length`, exact unless it is marked as cut. Where too few nodes have evidence, the most
// followed fill the list.
std::vector<Suggestion> ClosedFormList(const Graph& graph, Scorer scorer, NodeId source,
                                       const CandidateFilter& filter, size_t length,
                                       TwoHopWalk& walk, WorkBudget budget = {});

// For two distinct nodes.
Estimate ClosedFormEstimate(const Graph& graph, Scorer scorer, NodeId source, NodeId target,
                            WorkBudget budget = {});

}  // namespace linkrec
