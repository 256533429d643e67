#pragma once

#include <Eigen/Core>
#include <array>

#include "core/scorers/ranker/features.h"

namespace linkrec {

// A small neural network from a pair's features to the log-odds of its link: standardisation, two
// layers of rectified units, and a linear output.
struct Network {
  static constexpr int kFirstWidth = 64;
  static constexpr int kSecondWidth = 32;

  // The learned matrices, in this order.
  enum Part { kFirst, kFirstBias, kSecond, kSecondBias, kOutput, kOutputBias, kPartCount };
  using Parts = std::array<Eigen::MatrixXf, kPartCount>;

  // What a pass leaves behind, a column for each example.
  struct Pass {
    Eigen::MatrixXf input;
    Eigen::MatrixXf first;
    Eigen::MatrixXf second;
    Eigen::VectorXf log_odds;
  };

  // All zeros, in the right shapes.
  Network();

  // A column's result does not depend on the other columns.
  void Forward(const Eigen::MatrixXf& features, Pass& pass) const;

  // The gradient by the parts, given the gradient by the log-odds of that pass.
  Parts Backward(const Pass& pass, const Eigen::VectorXf& by_log_odds) const;

  Eigen::VectorXf mean = Eigen::VectorXf::Zero(kFeatureCount);
  Eigen::VectorXf scale = mean;  // 0 for a feature that is ignored
  Parts parts;
};

}  // namespace linkrec
