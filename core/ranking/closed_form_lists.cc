#include "core/ranking/closed_form_lists.h"

#include "core/ranking/top_list.h"
#include "core/similarity/formulas.h"
#include "core/similarity/pair_strength.h"

namespace linkrec {
namespace {

Estimate EstimateOf(const Graph& graph, Scorer scorer, NodeId target, double strength) {
  return {.score = ScoreOf(scorer, strength),
          .model_probability = ModelProbability(graph, scorer, target, strength)};
}

}  // namespace

std::vector<Suggestion> ClosedFormList(const Graph& graph, Scorer scorer, NodeId source,
                                       const CandidateFilter& filter, size_t length,
                                       TwoHopWalk& walk) {
  std::vector<Suggestion> list;
  const NodeSums<double>* sums = source == kNoNode ? nullptr : &walk.Run(graph, scorer, source);
  if (sums != nullptr) {
    TopList top(graph, filter, length);
    for (const NodeId node : sums->touched()) {
      top.Offer(node, Strength(graph, scorer, source, node, (*sums)[node]));
    }
    for (const auto& [node, strength] : std::move(top).Take()) {
      list.push_back({node, EstimateOf(graph, scorer, node, strength), Origin::kNetwork});
    }
  }
  if (list.size() == length) return list;

  // The list is short, so it holds every allowed node that has evidence.
  for (const NodeId node : MostFollowed(graph, filter, length)) {
    if (list.size() < length && (sums == nullptr || (*sums)[node] == 0)) {
      const double strength = Strength(graph, scorer, source, node, 0);
      list.push_back({node, EstimateOf(graph, scorer, node, strength), Origin::kPopular});
    }
  }
  return list;
}

Estimate ClosedFormEstimate(const Graph& graph, Scorer scorer, NodeId source, NodeId target) {
  return EstimateOf(graph, scorer, target, PairStrength(graph, scorer, source, target));
}

}  // namespace linkrec
