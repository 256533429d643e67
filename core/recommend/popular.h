#pragma once

#include "absl/functional/function_ref.h"
#include "core/recommend/candidate_filter.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// Visits the nodes that the filter allows, most followed first, while `visit` returns true.
//
// For a source that follows thousands of the most followed, the budget cuts the search: it goes on
// among the oldest nodes that are allowed, of which it takes `budget.middles`.
void ForEachPopular(const Graph& graph, const CandidateFilter& filter, WorkBudget& budget,
                    absl::FunctionRef<bool(NodeId)> visit);

}  // namespace linkrec
