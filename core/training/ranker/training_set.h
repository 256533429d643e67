#pragma once

#include <Eigen/Core>
#include <cstdint>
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

// Holds the features of pairs, a column for each, in half the memory of floats. A feature is a
// logarithm, so it lies within ±32 and a fixed step of 1/1024 suits it.
class PackedFeatures {
 public:
  PackedFeatures() = default;
  explicit PackedFeatures(const Eigen::MatrixXf& features)
      : steps_((features.array() / kStep).rint().max(INT16_MIN).min(INT16_MAX).cast<int16_t>()) {}

  const int16_t* ColumnAt(size_t index) const { return steps_.col(index).data(); }

  Eigen::MatrixXf Unpacked() const { return kStep * steps_.cast<float>(); }
  static void Unpack(const int16_t* column, std::span<float> into);

 private:
  static constexpr float kStep = 1.0F / 1024;

  Eigen::Array<int16_t, Eigen::Dynamic, Eigen::Dynamic> steps_;
};

// The pairs of one user to learn from. Column i of `features` belongs to labels[i].
struct UserExamples {
  PackedFeatures features;
  std::vector<Label> labels;
};

uint64_t PairCount(std::span<const UserExamples> users);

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
