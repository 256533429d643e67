#pragma once

#include <cstdint>
#include <vector>

#include "core/ranking/candidate_filter.h"

namespace linkrec {

// What a screen can say about a suggestion.
struct Reasons {
  uint32_t followed_by_count = 0;   // how many of those whom the source follows follow it
  std::vector<NodeId> followed_by;  // the three most followed of those that may be named
  bool follows_source = false;
};

// `source` may be kNoNode. `filter` is the source's.
Reasons ReasonsFor(const Graph& graph, const CandidateFilter& filter, NodeId source,
                   NodeId candidate);

}  // namespace linkrec
