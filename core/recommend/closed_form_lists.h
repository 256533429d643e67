// Lists and estimates by the closed-form scorers. `scorer` must be one of kClosedForms. Any source
// or target may be kNoNode, which stands for a node without links.

#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/recommend/suggestion.h"
#include "core/scorers/formulas/two_hop_walk.h"
#include "core/scorers/scorer_table.h"

namespace linkrec {

// Returns the best `length` nodes, which are exact unless they are marked as cut. If too few nodes
// have evidence, the most followed fill the list. `walk` is scratch space.
std::vector<Suggestion> ClosedFormList(const Graph& graph, Scorer scorer, NodeId source,
                                       const CandidateFilter& filter, size_t length,
                                       TwoHopWalk& walk, WorkBudget budget = {});

// The source and the target must be different nodes.
Estimate ClosedFormEstimate(const Graph& graph, Scorer scorer, NodeId source, NodeId target,
                            WorkBudget budget = {});

}  // namespace linkrec
