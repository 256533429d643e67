#include "core/scorers/formulas/formulas.h"

#include "core/scorers/formulas/probability_index.h"

namespace linkrec {

double ScoreOf(const Formula& formula, double strength) {
  return formula.is_probability_index ? strength / (1 + strength) : strength;
}

std::optional<double> ModelProbability(const Graph& graph, const Formula& formula, NodeId target,
                                       double strength) {
  if (!formula.is_probability_index) return std::nullopt;
  if (strength > 0) return std::sqrt(ScoreOf(formula, strength));
  // Without evidence, it is the chance that any one node follows the target.
  const double gamma = Popularity(target == kNoNode ? 0 : graph.InDegree(target)) /
                       std::max<size_t>(graph.member_count(), 1);
  return gamma / std::sqrt(2 + gamma * gamma);
}

}  // namespace linkrec
