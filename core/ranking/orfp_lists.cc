#include "core/ranking/orfp_lists.h"

#include "core/ranking/top_list.h"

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
    return list;
  }
  TopList top(graph, filter, length);
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    top.Offer(node, model.ScoreWith(query, node));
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
