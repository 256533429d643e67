#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/scorers/ranker/features.h"

namespace linkrec {

struct Candidate {
  NodeId node;
  bool strong = false;  // among the first few of a list that feeds the pool
};

// The hundred or two nodes worth putting to the ranker: the best by each of several
// signals, followers, and nodes that are popular or lately popular. All pass the filter, and there
// are at least `length` if the graph has that many. The pool is the same for any length up to 100.
// `strong` means something only if `marks_strong`.
std::vector<Candidate> CandidatePool(const FeatureSources& sources,
                                     const Neighborhood& neighborhood,
                                     const CandidateFilter& filter, size_t length,
                                     bool marks_strong = false);

}  // namespace linkrec
