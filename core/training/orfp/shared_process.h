#pragma once

#include <Eigen/Core>

#include "core/scorers/orfp/kernel.h"
#include "core/training/orfp/settings.h"

namespace linkrec::orfp {

// One Gaussian process for all pairs. The kernel of a pair is the product of its two nodes', so
// with all pairs of m centres as inducing points,
//
//   x(i→j) = b + k(Uⱼ)ᵀ A k(Uᵢ),   A = a·L⁻ᵀ W L⁻¹,   LLᵀ = k(C,C) + 0.01·I,   W ~ N(0, I).
class SharedProcess {
 public:
  // Places the centres by k-means on a sample of the positions.
  SharedProcess(const Eigen::MatrixXf& positions, const Settings& settings);

  const Kernel& kernel() const { return kernel_; }

  // Returns the coupling A for the weights W.
  Eigen::MatrixXf Coupling(const Eigen::MatrixXf& weights) const {
    return amplitude_ * whitening_.transpose() * weights * whitening_;
  }

  // Returns the gradient with respect to W, given that with respect to A.
  Eigen::MatrixXf Backward(const Eigen::MatrixXf& by_coupling) const {
    return amplitude_ * whitening_ * by_coupling * whitening_.transpose();
  }

 private:
  Kernel kernel_;
  float amplitude_;
  Eigen::MatrixXf whitening_;  // L⁻¹
};

}  // namespace linkrec::orfp
