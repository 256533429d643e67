#include "core/scorers/formulas/formulas.h"

namespace linkrec {
namespace {

bool IsProbabilityIndex(Scorer scorer) { return scorer == Scorer::kPi || scorer == Scorer::kPiAll; }

}  // namespace

double Strength(const Graph& graph, Scorer scorer, NodeId source, NodeId target, double sum) {
  if (scorer == Scorer::kPopularity) return graph.InDegree(target);
  if (sum == 0) return 0;
  const auto a = [&] { return static_cast<double>(graph.OutDegree(source)); };
  const auto b = [&] { return static_cast<double>(graph.InDegree(target)); };
  switch (scorer) {
    case Scorer::kSalton:
      return Rounded(sum / std::sqrt(a() * b()));
    case Scorer::kSorensen:
      return Rounded(2 * sum / (a() + b()));
    case Scorer::kHubPromoted:
      return Rounded(sum / std::min(a(), b()));
    case Scorer::kHubDepressed:
      return Rounded(sum / std::max(a(), b()));
    case Scorer::kLeichtHolmeNewman:
      return Rounded(sum / (a() * b()));
    case Scorer::kJaccard:
      return Rounded(sum / (a() + b() - sum));
    default:
      return Rounded(sum);
  }
}

double ScoreOf(Scorer scorer, double strength) {
  return IsProbabilityIndex(scorer) ? strength / (1 + strength) : strength;
}

std::optional<double> ModelProbability(const Graph& graph, Scorer scorer, NodeId target,
                                       double strength) {
  if (!IsProbabilityIndex(scorer)) return std::nullopt;
  if (strength > 0) return std::sqrt(ScoreOf(scorer, strength));
  const double gamma = Popularity(target == kNoNode ? 0 : graph.InDegree(target)) /
                       std::max<size_t>(graph.member_count(), 1);
  return gamma / std::sqrt(2 + gamma * gamma);
}

}  // namespace linkrec
