#pragma once

#include <span>

#include "core/graph/graph.h"
#include "core/scorers/orfp/model.h"

namespace linkrec::orfp {

// Brings the nodes' features in line with their links in `graph`, which is a later state of the
// graph that the model was trained on. Each node takes a few Adam steps of its own, against the
// others as they were trained.
//
// So a node's features depend only on the trained model and the node's present links, not on the
// order of writes or on earlier calls. That is why they need not be stored, and cannot drift.
void FoldIn(const Graph& graph, std::span<const NodeId> nodes, Model& model, int threads = 0);

struct Placement {
  // This is empty for a node that has the features of an unknown one.
  Eigen::VectorXf position;
  Eigen::VectorXf features;
};

// Returns the features that FoldIn would give the node, and the position that they come from.
Placement PlacementOf(const Graph& graph, NodeId node, const Model& model);

}  // namespace linkrec::orfp
