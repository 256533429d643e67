// The features of a pair of nodes, which are the input of the ranker's network. Each is declared
// once, in the table in features.cc. All functions here are thread-safe.

#pragma once

#include <Eigen/Core>
#include <span>
#include <string_view>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/orfp/model.h"
#include "core/scorers/ranker/neighborhood.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

// Returns the features' names in the order of their rows. The names are stored with each model and
// are valid for the life of the process.
std::span<const std::string_view> FeatureNames();

inline int FeatureCount() { return static_cast<int>(FeatureNames().size()); }

// Returns the rows of the features that are computed from the ORFP model, in ascending order.
std::vector<int> OrfpFeatureRows();

// What features are computed from; it owns none of it. During training, none of these may have
// seen the hidden links.
struct FeatureSources {
  const Graph& graph;
  const NodeProfiles& profiles;
  const orfp::Model& orfp;
};

// Returns a matrix with a row for each feature and a column for each target, which describes the
// pair of the neighborhood's source and that target. Training and serving both use it. A column
// does not depend on the other targets. A target may be kNoNode, which is a node without links.
Eigen::MatrixXf PairFeatures(const FeatureSources& sources, const Neighborhood& neighborhood,
                             std::span<const NodeId> targets);

}  // namespace linkrec
