#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/recommend/candidate_filter.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

struct SharedValue {
  std::string attribute;
  std::string text;
};

// What an application can tell the user about why a node is suggested.
struct Reasons {
  static constexpr size_t kMostNamed = 3;

  // How many of the nodes that the source follows follow the candidate. Those that fail the policy,
  // or have a value that the source has blocked, do not count.
  uint32_t followed_by_count = 0;
  // The most followed of those nodes, leaving out any that the source may not be shown.
  absl::InlinedVector<NodeId, kMostNamed> followed_by;
  bool follows_source = false;
  // The rarest values of public attributes that both have.
  std::vector<SharedValue> shared;
  // Whether the budget ended the count early, so that the true count may be higher.
  bool cut = false;
};

// `filter` must be the source's. If `source` is kNoNode, there are no reasons.
Reasons ReasonsFor(const Graph& graph, const CandidateFilter& filter, NodeId source,
                   NodeId candidate, const WorkBudget& budget);

}  // namespace linkrec
