#pragma once

#include <Eigen/Core>
#include <cmath>

#include "core/math/matrix_product.h"

namespace linkrec::orfp {

// Turns positions into features: k(u)_c = height · exp(−γ‖u − C_c‖²) for each centre c. Positions,
// centres and features are columns.
struct Kernel {
  // The columns of `features` are contiguous.
  void Features(const MatrixView& positions, Eigen::Ref<Eigen::MatrixXf> features) const;

  // The gradient by the positions, given the gradient by their features.
  Eigen::MatrixXf Backward(const MatrixView& positions, const MatrixView& features,
                           const MatrixView& by_features) const;

  // The kernel whose features are the mean of this one's under Gaussian noise on the position.
  Kernel Blurred(float noise) const {
    const float widening = 1 + 2 * gamma * noise * noise;
    return {centres, gamma / widening, height * std::pow(widening, -0.5F * centres.rows())};
  }

  Eigen::MatrixXf centres;
  float gamma = 1;
  float height = 1;
};

}  // namespace linkrec::orfp
