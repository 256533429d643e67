#include "core/recommend/orfp_lists.h"

#include "core/recommend/popular.h"
#include "core/recommend/top_list.h"

namespace linkrec {
namespace {

Estimate EstimateOf(const orfp::Model& model, float score) {
  return {.score = score, .model_probability = model.Probability(score)};
}

}  // namespace

std::vector<Suggestion> OrfpList(const Graph& graph, const orfp::Model& model, NodeId source,
                                 const CandidateFilter& filter, size_t length) {
  const Eigen::VectorXf query = model.Query(source);
  std::vector<Suggestion> list;
  if (source == kNoNode) {
    for (const NodeId node : MostFollowed(graph, filter, length)) {
      list.push_back({node, EstimateOf(model, model.ScoreWith(query, node)), Origin::kPopular});
    }
    std::ranges::stable_sort(list, std::greater(),
                             [](const Suggestion& item) { return item.estimate.score; });
    return list;
  }
  TopList top(graph, filter, length);
  for (NodeId first = 0; first < graph.node_count(); first += orfp::Model::kPageSize) {
    const auto scores = model.ScorePage(query, first);
    for (size_t i = 0; i < std::min(scores.size(), graph.node_count() - first); ++i) {
      top.Offer(first + i, scores[i]);
    }
  }
  for (const auto& [node, score] : std::move(top).Take()) {
    list.push_back({node, EstimateOf(model, score), Origin::kModel});
  }
  return list;
}

Estimate OrfpEstimate(const orfp::Model& model, NodeId source, NodeId target) {
  return EstimateOf(model, model.Score(source, target));
}

}  // namespace linkrec
