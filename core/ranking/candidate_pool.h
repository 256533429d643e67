#pragma once

#include <cstddef>
#include <vector>

#include "core/ranking/candidate_filter.h"
#include "core/ranking/features.h"

namespace linkrec {

struct Candidate {
  NodeId node;
  uint32_t rank;  // its best place, from 0, in any of the lists that feed the pool
};

// The few hundred nodes worth putting to the ranker, ascending: the best by each of several
// signals, followers, and nodes that are popular or lately popular. All pass the filter, and there
// are at least `length` if the graph has that many. The pool is the same for any length up to 100.
std::vector<Candidate> CandidatePool(const FeatureSources& sources,
                                     const Neighborhood& neighborhood,
                                     const CandidateFilter& filter, size_t length);

}  // namespace linkrec
