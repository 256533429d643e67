#pragma once

#include <cstddef>
#include <vector>

#include "core/recommend/candidate_filter.h"
#include "core/scorers/ranker/neighborhood.h"

namespace linkrec {

// A list up to the first length gets a smaller pool, and one beyond the second a larger.
inline constexpr size_t kShortLength = 50;
inline constexpr size_t kUsualLength = 100;

struct Candidate {
  NodeId node;
  // Whether it is among the first few of one of the rankings that feed the pool.
  bool strong = false;
};

// Returns the nodes that are worth scoring with the ranker: the best by each of several
// signals of links and attributes, the source's followers, and nodes that are popular or have
// lately been active. All pass the filter, and there are at least `length` if the filter allows
// that many. Unless the filter tests attributes, the pool is the same for all lengths up to
// kShortLength, and for the others up to kUsualLength. `strong` is meaningful only if
// `marks_strong` is set.
std::vector<Candidate> CandidatePool(const Neighborhood& neighborhood,
                                     const CandidateFilter& filter, size_t length,
                                     bool marks_strong = false);

}  // namespace linkrec
