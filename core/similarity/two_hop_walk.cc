#include "core/similarity/two_hop_walk.h"

#include "core/similarity/formulas.h"

namespace linkrec {

const NodeSums<double>& TwoHopWalk::Run(const Graph& graph, Scorer scorer, NodeId source) {
  sums_.Reset(graph.node_count());
  if (scorer == Scorer::kPi) {
    WalkPi(graph, source);
  } else if (scorer == Scorer::kPiAll) {
    WalkPiAll(graph, source);
  } else if (scorer != Scorer::kPopularity) {
    WalkWeighted(graph, scorer, source);
  }
  return sums_;
}

void TwoHopWalk::WalkPi(const Graph& graph, NodeId source) {
  graph.Out(source).ForEach([&](NodeId middle) {
    const double variance = Variance(graph.InDegree(middle));
    graph.Out(middle).ForEach([&](NodeId target) {
      sums_.Add(target, PiTerm(variance, Variance(graph.InDegree(target))));
    });
  });
}

void TwoHopWalk::WalkPiAll(const Graph& graph, NodeId source) {
  const double source_variance = Variance(graph.InDegree(source));
  graph.In(source).ForEach([&](NodeId follower) {
    sums_.Add(follower, Variance(graph.InDegree(follower)) / source_variance);
  });
  first_hop_.ForEach(graph, source, [&](NodeId middle, bool to_middle, bool from_middle) {
    const double variance = Variance(graph.InDegree(middle));
    const double first = Resistance(to_middle, from_middle, source_variance, variance);
    second_hop_.ForEach(graph, middle, [&](NodeId target, bool to_target, bool from_target) {
      const double target_variance = Variance(graph.InDegree(target));
      const double second = Resistance(to_target, from_target, variance, target_variance);
      sums_.Add(target, target_variance / (first + second));
    });
  });
}

void TwoHopWalk::WalkWeighted(const Graph& graph, Scorer scorer, NodeId source) {
  graph.Out(source).ForEach([&](NodeId middle) {
    const NeighborList& targets = graph.Out(middle);
    const double weight = MiddleWeight(scorer, targets.size());
    targets.ForEach([&](NodeId target) { sums_.Add(target, weight); });
  });
}

}  // namespace linkrec
