#include "core/scorers/learned_model.h"

#include <algorithm>
#include <vector>

namespace linkrec {

bool KnowsDeletedNodes(const orfp::Parameters& parameters, const Graph& graph) {
  return std::ranges::any_of(parameters.nodes, [&](NodeId node) {
    return node != kNoNode && !graph.names().ArrivedBefore(node, parameters.arrivals);
  });
}

LearnedModel WithoutDeletedNodes(const orfp::Parameters& parameters, const Ranker* ranker,
                                 const Graph& graph) {
  LearnedModel rest{parameters};
  for (size_t place = 0; place < parameters.nodes.size(); ++place) {
    if (graph.names().ArrivedBefore(parameters.nodes[place], parameters.arrivals)) continue;
    rest.orfp.positions.col(place).setZero();
    rest.orfp.digests[place] = {};
    rest.orfp.nodes[place] = kNoNode;
  }
  if (ranker == nullptr) return rest;

  Ranker cleaned = *ranker;
  if (ranker->trust != nullptr) {
    Trust trust = *ranker->trust;
    for (NodeId node = 0; node < trust.codes.size(); ++node) {
      if (!graph.names().ArrivedBefore(node, trust.arrivals)) trust.codes[node] = 0;
    }
    cleaned.trust = std::make_shared<const Trust>(std::move(trust));
  }
  rest.ranker = std::make_shared<const Ranker>(std::move(cleaned));
  return rest;
}

}  // namespace linkrec
