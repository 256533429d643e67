#pragma once

#include <Eigen/Core>
#include <span>

#include "core/graph/graph.h"
#include "core/scorers/orfp/model.h"
#include "core/scorers/ranker/neighborhood.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

// A stored ranker is tied to these features: changing them needs a new layout in ranker.cc.
inline constexpr int kFeatureCount = 64;
// The last ones come from ORFP.
inline constexpr int kOrfpFeatureCount = 4;

// What features are computed from. While training, none of it has seen the hidden links.
struct FeatureSources {
  const Graph& graph;
  const NodeProfiles& profiles;
  const orfp::Model& orfp;
};

// A column of features for each target of the neighborhood's source, for training and serving
// alike. A column does not depend on the other targets. A target may be kNoNode.
Eigen::MatrixXf PairFeatures(const FeatureSources& sources, const Neighborhood& neighborhood,
                             std::span<const NodeId> targets);

}  // namespace linkrec
