#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/scorers/ranker/features.h"

namespace linkrec {

struct Label {
  bool link;
  // Pairs are sampled at rates that depend on their label, which shifts the log-odds by this much.
  // Training adds it to the network's output, so that the network learns the true log-odds.
  float offset;
  float weight;
};

// The pairs of one user to learn from. Column i of `features` belongs to labels[i].
struct UserExamples {
  Eigen::MatrixXf features;
  std::vector<Label> labels;
};

// What the examples are for, which decides how many are taken and how much each user's count.
enum class Purpose {
  kMissingLinks,
  kNextLinks,
  // Every pair counts alike, since the probabilities must hold for all.
  kCalibration,
};

// Samples pairs of the neighborhood's source. The links come from `hidden`, which must ascend. The
// non-links are many strong candidates, some weak ones, and a few near and far nodes from outside
// the pool, so that the network's probability holds for any pair. `base` has the offset and the
// weight that apply to all of the user's pairs.
UserExamples SampleExamples(const Neighborhood& neighborhood, std::span<const NodeId> hidden,
                            Purpose purpose, Label base, Random& random);

}  // namespace linkrec
