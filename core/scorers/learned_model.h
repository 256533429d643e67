#pragma once

#include <memory>

#include "core/graph/graph.h"
#include "core/scorers/orfp/model.h"
#include "core/scorers/ranker/ranker.h"

namespace linkrec {

// All that training has learned, which is what is stored of a model.
struct LearnedModel {
  orfp::Parameters orfp;
  std::shared_ptr<const Ranker> ranker;  // This is null if there is none to serve.
};

// Whether the parameters have an entry for a node that `graph`, a later state of the graph that
// they were trained on, has deleted. It takes time in proportion to the parameters' nodes.
bool KnowsDeletedNodes(const orfp::Parameters& parameters, const Graph& graph);

// Returns the model without all that it has learned of those nodes.
LearnedModel WithoutDeletedNodes(const orfp::Parameters& parameters, const Ranker* ranker,
                                 const Graph& graph);

}  // namespace linkrec
