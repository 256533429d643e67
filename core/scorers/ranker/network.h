#pragma once

#include <Eigen/Core>
#include <array>

#include "core/scorers/ranker/features.h"

namespace linkrec {

// A small neural network from a pair's features to the log-odds of its link: standardisation, two
// layers of rectified units, and a linear output. Its const methods are thread-safe.
//
// The feature in row i of FeatureNames() has the parameters mean[i], scale[i] and
// parts[kFirst].col(i), and no others.
struct Network {
  static constexpr int kFirstWidth = 64;
  static constexpr int kSecondWidth = 32;

  // The learned matrices. A hidden layer's weights have a row for each of its units and a column
  // for each of its inputs. The other parts are single columns.
  enum Part { kFirst, kFirstBias, kSecond, kSecondBias, kOutput, kOutputBias, kPartCount };
  using Parts = std::array<Eigen::MatrixXf, kPartCount>;

  // The values that a forward pass computes, with a column or an entry for each example.
  struct Pass {
    Eigen::MatrixXf input;
    Eigen::MatrixXf first;
    Eigen::MatrixXf second;
    Eigen::VectorXf log_odds;
  };

  // Makes a network whose parameters have the right shapes and are all 0.
  explicit Network(int input_count);

  int input_count() const { return static_cast<int>(mean.size()); }

  // Fills `pass` for the columns of `features`. A column's result does not depend on the others.
  void Forward(const Eigen::MatrixXf& features, Pass& pass) const;

  // Returns the gradient with respect to the parts, given that with respect to the pass's log-odds.
  Parts Backward(const Pass& pass, const Eigen::VectorXf& by_log_odds) const;

  // A feature enters as (value - mean) · scale, so one whose scale is 0 is ignored.
  Eigen::VectorXf mean;
  Eigen::VectorXf scale;
  Parts parts;
};

}  // namespace linkrec
