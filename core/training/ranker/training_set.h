#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/scorers/ranker/features.h"

namespace linkrec {

struct Label {
  bool link;
  // Pairs are sampled at rates that depend on their label. This is what that adds to the log-odds,
  // so that the network is left to learn the true ones.
  float offset;
  float weight;
};

// Pairs of one user to learn from.
struct UserExamples {
  Eigen::MatrixXf features;
  std::vector<Label> labels;
};

// Samples the pairs of the neighborhood's source: its hidden links, which ascend, and as non-links
// all strong candidates, some weak ones, and a few nodes from outside the pool, near and far. So
// the network's probability holds for any pair. `base` has the offset and weight of the whole user.
UserExamples SampleExamples(const FeatureSources& sources, const Neighborhood& neighborhood,
                            std::span<const NodeId> hidden, Label base, Random& random);

}  // namespace linkrec
