// The terms of the probability indices pi and pi-all, which docs/scorers.md prints in full. Lists,
// single pairs and the ranker's features all take them from here; the ranker computes in floats.
//
// A pair's strength σ̂ᵢ²·S, for source j and target i, is the sum of these terms.

#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <utility>

namespace linkrec {

// Returns a node's popularity estimate σ̂.
inline double Popularity(uint32_t in_degree) {
  return std::numbers::sqrt2 * std::max(in_degree, 1U);
}

// Returns σ̂².
inline double Variance(uint32_t in_degree) {
  const double degree = std::max(in_degree, 1U);
  return 2 * degree * degree;
}

// Returns what one path j → k → i adds to the strength of pi.
template <typename Real>
Real PiTerm(Real middle_variance, Real target_variance) {
  return target_variance / (middle_variance + target_variance);
}

// pi-all treats each link as a resistor whose resistance is the σ̂² of the node that it points to,
// and S is the conductance between j and i. This returns the resistance between two nodes a and b
// that are linked in at least one direction. Two opposite links are resistors in parallel.
inline double Resistance(bool a_to_b, bool b_to_a, double a_variance, double b_variance) {
  if (a_to_b && b_to_a) return a_variance * b_variance / (a_variance + b_variance);
  return a_to_b ? b_variance : a_variance;
}

// Returns what the link i → j adds to the strength of pi-all.
template <typename Real>
Real PiAllFollowBackTerm(Real source_variance, Real target_variance) {
  return target_variance / source_variance;
}

// Returns what one middle node k adds to the strength of pi-all. `first` and `second` are the
// resistances between k and the two ends, in either order.
template <typename Real>
Real PiAllPathTerm(Real first, Real second, Real target_variance) {
  return target_variance / (first + second);
}

// For a middle node k that i follows, PiAllPathTerm grows by factor · σ̂ᵢ² / (offset + σ̂ᵢ²) if k
// also follows i. This returns the factor and the offset. `first` is the resistance between j and
// k.
template <typename Real>
std::pair<Real, Real> PiAllMutualGain(Real first, Real middle_variance) {
  const Real share = middle_variance / (first + middle_variance);
  return {share * share, first * share};
}

}  // namespace linkrec
