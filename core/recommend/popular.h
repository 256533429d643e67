#pragma once

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/recommend/candidate_filter.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// Visits the nodes that the filter allows, most followed first, while `visit` returns true. If it
// allows only small accounts, both functions here take a sample of those.
//
// If the source follows thousands of the most followed nodes, skipping them all would be slow. The
// search then marks the budget as cut, and continues among the `budget.middles` allowed nodes that
// have the lowest numbers.
void ForEachPopular(const Graph& graph, const CandidateFilter& filter, WorkBudget& budget,
                    absl::FunctionRef<bool(NodeId)> visit);

// Returns the `count` most-followed nodes that the filter allows, best first, or all if there are
// fewer. `count` must be at least 1.
std::vector<NodeId> MostFollowed(const Graph& graph, const CandidateFilter& filter, size_t count);

}  // namespace linkrec
