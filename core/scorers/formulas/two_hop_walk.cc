#include "core/scorers/formulas/two_hop_walk.h"

#include "core/graph/ties.h"
#include "core/math/simd.h"
#include "core/scorers/formulas/probability_index.h"

namespace linkrec {

void TwoHopWalk::Run(const Graph& graph, const Formula& formula, NodeId source,
                     WorkBudget& budget) {
  sums_.Reset(0, 0);
  if (source == kNoNode) return;
  std::span<const Middle> middles;
  switch (formula.method) {
    case Formula::Method::kWeightedPaths:
      middles = Start(graph, source, FirstHop::kForwards, budget);
      WalkWeighted(graph, formula, middles);
      break;
    case Formula::Method::kPi:
      middles = Start(graph, source, FirstHop::kForwards, budget);
      WalkPi(graph, middles);
      break;
    case Formula::Method::kPiAll:
      middles = Start(graph, source, FirstHop::kBothWays, budget);
      WalkPiAll(graph, source, middles);
      break;
    case Formula::Method::kInDegree:
      return;
  }

  sums_.Drop(source);
  for (const Middle& middle : middles) {
    if (middle.followed) sums_.Drop(middle.node);
  }
  gathered_.resize(std::max(gathered_.size(), nodes().size()));
  sums_.Drain(gathered_.data());
}

std::span<const Middle> TwoHopWalk::Start(const Graph& graph, NodeId source, FirstHop::Ways ways,
                                          WorkBudget& budget) {
  const std::span<const Middle> middles = first_hop_.Plan(graph, source, ways, budget);
  sums_.Reset(graph.node_count(), first_hop_.steps() + middles.size());
  return middles;
}

LINKREC_VECTORISED void TwoHopWalk::WalkPi(const Graph& graph, std::span<const Middle> middles) {
  for (const Middle& middle : middles) {
    if (middle.out_steps == 0) continue;
    const double variance = Variance(graph.InDegree(middle.node));
    graph.Out(middle.node).ForEachRun([&](linkrec::Run run) {
      sums_.Add(run.nodes, [&graph, variance](NodeId target) {
        return PiTerm(variance, Variance(graph.InDegree(target)));
      });
    });
  }
}

void TwoHopWalk::WalkPiAll(const Graph& graph, NodeId source, std::span<const Middle> middles) {
  const double source_variance = Variance(graph.InDegree(source));
  for (const Middle& middle : middles) {
    if (!middle.follower) continue;
    sums_.Add(middle.node,
              PiAllFollowBackTerm(source_variance, Variance(graph.InDegree(middle.node))));
  }
  for (const Middle& middle : middles) {
    if (middle.out_steps == 0 && middle.in_steps == 0) continue;
    const double variance = Variance(graph.InDegree(middle.node));
    const double first = Resistance(middle.followed, middle.follower, source_variance, variance);
    const auto out = graph.Out(middle.node).Flatten(out_buffer_);
    const auto in = graph.undirected() ? out : graph.In(middle.node).Flatten(in_buffer_);
    ForEachTie(out, in, [&](NodeId target, bool to_target, bool from_target) {
      const double target_variance = Variance(graph.InDegree(target));
      const double second = Resistance(to_target, from_target, variance, target_variance);
      sums_.Add(target, PiAllPathTerm(first, second, target_variance));
    });
  }
}

void TwoHopWalk::WalkWeighted(const Graph& graph, const Formula& formula,
                              std::span<const Middle> middles) {
  for (const Middle& middle : middles) {
    if (middle.out_steps == 0) continue;
    const double weight = formula.WeightOf(graph, middle.node);
    graph.Out(middle.node).ForEachRun([&](linkrec::Run run) {
      sums_.Add(run.nodes, [weight](NodeId) { return weight; });
    });
  }
}

}  // namespace linkrec
