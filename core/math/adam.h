#pragma once

#include <Eigen/Core>
#include <cmath>

namespace linkrec {

// Gradient ascent on one matrix by the Adam optimiser, with the decay rates 0.9 and 0.99. It keeps
// the running moments, and the caller owns the matrix. Only Move may be called from several
// threads.
class Adam {
 public:
  Adam(Eigen::Index rows, Eigen::Index columns)
      : mean_(Eigen::ArrayXXf::Zero(rows, columns)), square_(mean_) {}

  // Starts the next step, which the calls to Move then take.
  void NextStep(float rate) {
    ++steps_;
    rate_ =
        rate * std::sqrt(1 - std::pow(kSquareDecay, steps_)) / (1 - std::pow(kMeanDecay, steps_));
  }

  // Moves as many columns of `value` as `gradient` has, starting at column `first`. Calls for
  // different columns may run in parallel.
  void Move(Eigen::Ref<Eigen::MatrixXf> value, const Eigen::Ref<const Eigen::MatrixXf>& gradient,
            Eigen::Index first = 0) {
    auto mean = mean_.middleCols(first, gradient.cols());
    auto square = square_.middleCols(first, gradient.cols());
    // The tiny terms keep an idle parameter's moments from becoming denormal, which is very slow.
    mean = kMeanDecay * mean + (1 - kMeanDecay) * gradient.array() + 1e-20F;
    square = kSquareDecay * square + (1 - kSquareDecay) * gradient.array().square() + 1e-18F;
    value.middleCols(first, gradient.cols()).array() += rate_ * mean / square.sqrt();
  }

 private:
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kSquareDecay = 0.99F;

  Eigen::ArrayXXf mean_;
  Eigen::ArrayXXf square_;
  int steps_ = 0;
  float rate_ = 0;
};

}  // namespace linkrec
