#include "core/scorers/formulas/pair_strength.h"

#include "core/scorers/formulas/first_hop.h"
#include "core/scorers/formulas/formulas.h"

namespace linkrec {
namespace {

double PiAllSum(const Graph& graph, NodeId source, NodeId target, WorkBudget& budget) {
  const auto variance = [&](NodeId node) { return Variance(graph.InDegree(node)); };
  const auto ties = [&](NodeId node) { return graph.OutDegree(node) + graph.InDegree(node); };
  const NodeId near = ties(source) <= ties(target) ? source : target;
  const NodeId far = near == source ? target : source;

  double sum = graph.HasLink(target, source) ? variance(target) / variance(source) : 0;
  FirstHop first_hop;
  for (const Middle& middle : first_hop.List(graph, near, FirstHop::kBothWays, budget)) {
    const bool from_far = graph.Out(far).Contains(middle.node);
    const bool to_far = graph.undirected() ? from_far : graph.In(far).Contains(middle.node);
    if (!from_far && !to_far) continue;
    sum += variance(target) /
           (Resistance(middle.followed, middle.follower, variance(near), variance(middle.node)) +
            Resistance(from_far, to_far, variance(far), variance(middle.node)));
  }
  return sum;
}

}  // namespace

double PairStrength(const Graph& graph, Scorer scorer, NodeId source, NodeId target,
                    WorkBudget& budget) {
  if (target == kNoNode) return 0;
  double sum = 0;
  if (source != kNoNode && scorer == Scorer::kPiAll) {
    sum = PiAllSum(graph, source, target, budget);
  } else if (source != kNoNode && scorer != Scorer::kPopularity) {
    const auto add = [&](NodeId middle) {
      sum += scorer == Scorer::kPi
                 ? PiTerm(Variance(graph.InDegree(middle)), Variance(graph.InDegree(target)))
                 : MiddleWeight(scorer, graph.OutDegree(middle));
    };
    budget.cut |= !graph.Out(source).ForEachCommon(graph.In(target), add, budget.middles);
  }
  return Strength(graph, scorer, source, target, sum);
}

}  // namespace linkrec
