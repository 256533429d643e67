#include "core/scorers/learned_model.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace linkrec {

LearnedModel LearnedModel::Of(orfp::Parameters parameters) {
  LearnedModel model{.node_count = parameters.nodes.size(), .arrivals = parameters.arrivals};
  model.orfp = std::make_shared<const orfp::Parameters>(std::move(parameters));
  return model;
}

bool KnowsDeletedNodes(const LearnedModel& model, const Graph& graph) {
  const auto is_deleted = [&](NodeId node) {
    return node != kNoNode && !graph.names().ArrivedBefore(node, model.arrivals);
  };
  if (model.orfp != nullptr) return std::ranges::any_of(model.orfp->nodes, is_deleted);
  if (model.ranker == nullptr || model.ranker->trust == nullptr) return false;
  const std::vector<uint8_t>& codes = model.ranker->trust->codes;
  for (NodeId node = 0; node < codes.size(); ++node) {
    if (codes[node] != 0 && is_deleted(node)) return true;
  }
  return false;
}

LearnedModel WithoutDeletedNodes(LearnedModel model, const Graph& graph) {
  if (!KnowsDeletedNodes(model, graph)) return model;
  if (model.orfp != nullptr) {
    orfp::Parameters rest = *model.orfp;
    for (size_t place = 0; place < rest.nodes.size(); ++place) {
      if (graph.names().ArrivedBefore(rest.nodes[place], model.arrivals)) continue;
      rest.positions.col(place).setZero();
      rest.digests[place] = {};
      rest.nodes[place] = kNoNode;
    }
    return LearnedModel::Of(std::move(rest));
  }
  Trust trust = *model.ranker->trust;
  for (NodeId node = 0; node < trust.codes.size(); ++node) {
    if (!graph.names().ArrivedBefore(node, model.arrivals)) trust.codes[node] = 0;
  }
  Ranker rest = *model.ranker;
  rest.trust = std::make_shared<const Trust>(std::move(trust));
  model.ranker = std::make_shared<const Ranker>(std::move(rest));
  return model;
}

}  // namespace linkrec
