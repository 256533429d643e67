#include "core/scorers/formulas/pair_strength.h"

#include "core/scorers/formulas/first_hop.h"
#include "core/scorers/formulas/probability_index.h"

namespace linkrec {
namespace {

// Sums term_of(k) over the paths source → k → target.
template <typename TermOf>
double SumOverPaths(const Graph& graph, NodeId source, NodeId target, WorkBudget& budget,
                    TermOf term_of) {
  double sum = 0;
  const auto add = [&](NodeId middle) { sum += term_of(middle); };
  budget.cut |= !graph.Out(source).ForEachCommon(graph.In(target), add, budget.middles);
  return sum;
}

// Goes through the neighbors of whichever end has fewer, and looks each up at the other end.
double PiAllSum(const Graph& graph, NodeId source, NodeId target, WorkBudget& budget) {
  const auto variance = [&](NodeId node) { return Variance(graph.InDegree(node)); };
  const auto ties = [&](NodeId node) { return graph.OutDegree(node) + graph.InDegree(node); };
  const NodeId near = ties(source) <= ties(target) ? source : target;
  const NodeId far = near == source ? target : source;

  double sum =
      graph.HasLink(target, source) ? PiAllFollowBackTerm(variance(source), variance(target)) : 0;
  FirstHop first_hop;
  for (const Middle& middle : first_hop.List(graph, near, FirstHop::kBothWays, budget)) {
    const bool from_far = graph.Out(far).Contains(middle.node);
    const bool to_far = graph.undirected() ? from_far : graph.In(far).Contains(middle.node);
    if (!from_far && !to_far) continue;
    sum += PiAllPathTerm(
        Resistance(middle.followed, middle.follower, variance(near), variance(middle.node)),
        Resistance(from_far, to_far, variance(far), variance(middle.node)), variance(target));
  }
  return sum;
}

double Sum(const Graph& graph, const Formula& formula, NodeId source, NodeId target,
           WorkBudget& budget) {
  switch (formula.method) {
    case Formula::Method::kWeightedPaths:
      return SumOverPaths(graph, source, target, budget,
                          [&](NodeId middle) { return formula.WeightOf(graph, middle); });
    case Formula::Method::kPi:
      return SumOverPaths(graph, source, target, budget, [&](NodeId middle) {
        return PiTerm(Variance(graph.InDegree(middle)), Variance(graph.InDegree(target)));
      });
    case Formula::Method::kPiAll:
      return PiAllSum(graph, source, target, budget);
    case Formula::Method::kInDegree:
      break;
  }
  return 0;
}

}  // namespace

double PairStrength(const Graph& graph, const Formula& formula, NodeId source, NodeId target,
                    WorkBudget& budget) {
  if (target == kNoNode) return 0;
  const double sum = source == kNoNode ? 0 : Sum(graph, formula, source, target, budget);
  return Strength(graph, formula, source, target, sum);
}

}  // namespace linkrec
