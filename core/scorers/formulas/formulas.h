// The closed-form scorers. Each is a sum over the middle nodes k between source j and target i,
// followed by a normalisation; docs/scorers.md lists them.
//
// A pair's *strength* is what lists are ranked by. It is the score itself, except for pi and
// pi-all, whose scores crowd towards 1: there strength = σ̂ᵢ²·S and score = strength / (1 +
// strength). A pair without evidence has strength 0.

#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>

#include "core/base/scorer.h"
#include "core/graph/graph.h"

namespace linkrec {

// The popularity estimate σ̂, and its square.
inline double Popularity(uint32_t in_degree) {
  return std::numbers::sqrt2 * std::max(in_degree, 1U);
}
inline double Variance(uint32_t in_degree) {
  const double degree = std::max(in_degree, 1U);
  return 2 * degree * degree;
}

// One middle node's share of pi's strength.
inline double PiTerm(double middle_variance, double target_variance) {
  return target_variance / (middle_variance + target_variance);
}

// pi-all takes each link for a resistor of its target's σ̂². This is the resistance between a and
// b, which are linked in at least one direction.
inline double Resistance(bool a_to_b, bool b_to_a, double a_variance, double b_variance) {
  if (a_to_b && b_to_a) return a_variance * b_variance / (a_variance + b_variance);
  return a_to_b ? b_variance : a_variance;
}

// One middle node's share of the sum, for the scorers other than pi and pi-all.
inline double MiddleWeight(Scorer scorer, uint32_t out_degree) {
  if (scorer == Scorer::kAdamicAdar) return 1 / std::log(std::max(out_degree, 2U));
  if (scorer == Scorer::kResourceAllocation) return 1.0 / std::max(out_degree, 1U);
  return 1;
}

// To 40 bits, so that equal terms added in another order still tie. Values that tie differ by less
// than the margin, as a share.
inline constexpr double kRoundingMargin = 0x1p-38;
inline double Rounded(double value) {
  constexpr uint64_t kUnit = uint64_t{1} << (52 - 40);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(value) + kUnit / 2) & ~(kUnit - 1));
}

// Whether a pair's strength is more than its sum, rounded.
constexpr bool IsNormalised(Scorer scorer) {
  return scorer != Scorer::kPi && scorer != Scorer::kPiAll && scorer != Scorer::kCommonNeighbors &&
         scorer != Scorer::kAdamicAdar && scorer != Scorer::kResourceAllocation;
}

// Turns the sum over middle nodes into the strength, rounded.
double Strength(const Graph& graph, Scorer scorer, NodeId source, NodeId target, double sum);

double ScoreOf(Scorer scorer, double strength);

// The latent space model's own probability of the link, for pi and pi-all; nothing for the others.
// `target` may be kNoNode.
std::optional<double> ModelProbability(const Graph& graph, Scorer scorer, NodeId target,
                                       double strength);

}  // namespace linkrec
