#include "core/engine/recommender.h"

#include <algorithm>
#include <thread>

#include "core/ranking/closed_form_lists.h"

namespace linkrec {

Scorer ChooseScorer(Scorer asked) { return asked == Scorer::kAuto ? Scorer::kPi : asked; }

// More walks than cores, so that a few long ones do not hold up the short ones.
Recommender::Recommender() : walks_(std::max(2 * std::thread::hardware_concurrency(), 4U)) {}

std::vector<Suggestion> Recommender::Recommend(const View& view, Scorer scorer,
                                               std::string_view node, const ListOptions& options) {
  const Graph& graph = *view.graph;
  const NodeId source = graph.Find(node);
  const CandidateFilter filter(graph, source, options.exclude_followers);
  return ClosedFormList(graph, scorer, source, filter, options.length, *walks_.Borrow());
}

Estimate Recommender::Predict(const View& view, Scorer scorer, std::string_view source,
                              std::string_view target) {
  const Graph& graph = *view.graph;
  if (source != target) {
    return ClosedFormEstimate(graph, scorer, graph.Find(source), graph.Find(target));
  }
  Estimate impossible = ClosedFormEstimate(graph, scorer, kNoNode, kNoNode);
  if (impossible.model_probability) impossible.model_probability = 0;
  return impossible;
}

}  // namespace linkrec
