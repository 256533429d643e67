#include "core/similarity/pair_strength.h"

#include "core/graph/ties.h"
#include "core/similarity/formulas.h"

namespace linkrec {
namespace {

double PiAllSum(const Graph& graph, NodeId source, NodeId target) {
  const auto variance = [&](NodeId node) { return Variance(graph.InDegree(node)); };
  const auto ties = [&](NodeId node) { return graph.OutDegree(node) + graph.InDegree(node); };
  const NodeId near = ties(source) <= ties(target) ? source : target;
  const NodeId far = near == source ? target : source;

  double sum = graph.HasLink(target, source) ? variance(target) / variance(source) : 0;
  TieScanner().ForEach(graph, near, [&](NodeId middle, bool from_near, bool to_near) {
    const bool from_far = graph.Out(far).Contains(middle);
    const bool to_far = graph.undirected() ? from_far : graph.In(far).Contains(middle);
    if (!from_far && !to_far) return;
    sum += variance(target) / (Resistance(from_near, to_near, variance(near), variance(middle)) +
                               Resistance(from_far, to_far, variance(far), variance(middle)));
  });
  return sum;
}

}  // namespace

double PairStrength(const Graph& graph, Scorer scorer, NodeId source, NodeId target) {
  if (target == kNoNode) return 0;
  double sum = 0;
  if (source != kNoNode && scorer == Scorer::kPiAll) {
    sum = PiAllSum(graph, source, target);
  } else if (source != kNoNode && scorer != Scorer::kPopularity) {
    ForEachCommon(graph.Out(source), graph.In(target), [&](NodeId middle) {
      sum += scorer == Scorer::kPi
                 ? PiTerm(Variance(graph.InDegree(middle)), Variance(graph.InDegree(target)))
                 : MiddleWeight(scorer, graph.OutDegree(middle));
    });
  }
  return Strength(graph, scorer, source, target, sum);
}

}  // namespace linkrec
