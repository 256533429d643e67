#pragma once

#include <Eigen/Core>
#include <cmath>

namespace linkrec::orfp {

// Turns positions into features: k(u)_c = height · exp(−γ‖u − C_c‖²) for each centre c. Positions,
// centres and features are columns.
struct Kernel {
  using Columns = Eigen::Ref<const Eigen::MatrixXf>;

  void Features(const Columns& positions, Eigen::Ref<Eigen::MatrixXf> features) const {
    features.noalias() = 2 * centres.transpose() * positions;
    features.colwise() -= centres.colwise().squaredNorm().transpose().eval();
    features.rowwise() -= positions.colwise().squaredNorm().eval();
    // The floor keeps products of features from becoming denormal, which is very slow.
    features = height * (gamma * features.array()).max(-20).exp();
  }

  // The gradient by the positions, given the gradient by their features.
  Eigen::MatrixXf Backward(const Columns& positions, const Columns& features,
                           const Columns& by_features) const {
    const Eigen::MatrixXf pull = by_features.cwiseProduct(features);
    return 2 * gamma * (centres * pull - positions * pull.colwise().sum().asDiagonal());
  }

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
