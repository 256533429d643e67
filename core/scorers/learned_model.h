#pragma once

#include <cstdint>
#include <memory>

#include "core/graph/graph.h"
#include "core/scorers/orfp/model.h"
#include "core/scorers/ranker/ranker.h"

namespace linkrec {

// All that training has learned, which is what is stored of a model. Copies share memory.
struct LearnedModel {
  // Returns the model that has these parameters and no ranker.
  static LearnedModel Of(orfp::Parameters parameters);

  // At most one of the two is set. A model that has chosen a closed form for `auto` has neither.
  std::shared_ptr<const orfp::Parameters> orfp;
  std::shared_ptr<const Ranker> ranker;

  // The number of nodes that training saw, and the graph's count of arrivals then.
  uint64_t node_count = 0;
  uint64_t arrivals = 0;
};

// Whether the model knows anything of a node that `graph`, a later state of the graph that it was
// trained on, has deleted. It takes time in proportion to the model's nodes.
bool KnowsDeletedNodes(const LearnedModel& model, const Graph& graph);

// Returns the model without all that it has learned of those nodes.
LearnedModel WithoutDeletedNodes(LearnedModel model, const Graph& graph);

}  // namespace linkrec
