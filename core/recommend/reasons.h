#pragma once

#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "core/recommend/candidate_filter.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// What a screen can say about a suggestion.
struct Reasons {
  static constexpr size_t kMostNamed = 3;

  uint32_t followed_by_count = 0;  // how many of those whom the source follows follow it
  absl::InlinedVector<NodeId, kMostNamed>
      followed_by;  // the most followed of those that may be named
  bool follows_source = false;
  bool cut = false;  // by the budget, so that there may be more than were counted
};

// `source` may be kNoNode. `filter` is the source's.
Reasons ReasonsFor(const Graph& graph, const CandidateFilter& filter, NodeId source,
                   NodeId candidate, const WorkBudget& budget);

}  // namespace linkrec
