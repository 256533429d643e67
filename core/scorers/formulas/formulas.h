// What the closed-form scorers have in common. Each is a sum over the middle nodes k between a
// source j and a target i, followed by a normalisation. core/scorers/scorer_table.h lists them.
//
// Lists are ranked by a pair's *strength*, which is 0 for a pair without evidence. The strength is
// the score itself, except for the probability indices, whose scores crowd towards 1. For those,
// score = strength / (1 + strength).

#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>

#include "core/graph/graph.h"
#include "core/scorers/formulas/probability_index.h"

namespace linkrec {

// Describes one closed-form scorer. The defaults count the paths j → k → i.
struct Formula {
  // Says what is summed. TwoHopWalk implements each method for lists, and PairStrength for pairs.
  enum class Method {
    kWeightedPaths,  // Each path j → k → i adds the weight of k.
    kPi,
    kPiAll,
    kInDegree,  // Nothing is summed, and the strength is the target's in-degree.
  };

  double WeightOf(const Graph& graph, NodeId middle) const {
    return middle_weight == nullptr ? 1 : middle_weight(graph.OutDegree(middle));
  }

  Method method = Method::kWeightedPaths;
  // Returns the positive weight of a middle node. If it is null, every weight is 1.
  double (*middle_weight)(uint32_t out_degree) = nullptr;
  // Turns a positive sum into the positive strength. If it is null, the sum is the strength.
  double (*normalise)(double sum, double source_out_degree, double target_in_degree) = nullptr;
  // Whether it belongs to the latent space model, which also gives a probability of the link.
  bool is_probability_index = false;
  // Whether an account can raise its own score without bound by following others. Training never
  // picks such a formula for a directed graph.
  bool rewards_following = false;
};

inline double AdamicAdarWeight(uint32_t out_degree) {
  return 1 / std::log(std::max(out_degree, 2U));
}

// Rounds to 40 bits, so that sums of the same terms in different orders are equal.
inline double Rounded(double value) {
  constexpr uint64_t kUnit = uint64_t{1} << (52 - 40);
  return std::bit_cast<double>((std::bit_cast<uint64_t>(value) + kUnit / 2) & ~(kUnit - 1));
}

// Values that round to the same result differ by less than this share of their size.
inline constexpr double kRoundingMargin = 0x1p-38;

// Turns the sum over the middle nodes into the rounded strength. `source` may be kNoNode if the sum
// is 0.
inline double Strength(const Graph& graph, const Formula& formula, NodeId source, NodeId target,
                       double sum) {
  if (formula.method == Formula::Method::kInDegree) return graph.InDegree(target);
  if (sum == 0) return 0;
  if (formula.normalise == nullptr) return Rounded(sum);
  return Rounded(formula.normalise(sum, graph.OutDegree(source), graph.InDegree(target)));
}

double ScoreOf(const Formula& formula, double strength);

// Returns the latent space model's own probability of the link, or nothing if the formula is not a
// probability index. `target` may be kNoNode.
std::optional<double> ModelProbability(const Graph& graph, const Formula& formula, NodeId target,
                                       double strength);

}  // namespace linkrec
