#include "core/scorers/orfp/kernel.h"

#include "core/math/simd.h"
#include "core/math/vector_math.h"

namespace linkrec::orfp {

void Kernel::Features(const MatrixView& positions, Eigen::Ref<Eigen::MatrixXf> features) const {
  // With two more rows, −‖u − c‖² = (2c, −‖c‖², −1) · (u, 1, ‖u‖²) is one product.
  const Eigen::Index dimension = centres.rows();
  Eigen::MatrixXf left(centres.cols(), dimension + 2);
  left << 2 * centres.transpose(), -centres.colwise().squaredNorm().transpose(),
      Eigen::VectorXf::Constant(centres.cols(), -1);
  Eigen::MatrixXf right(dimension + 2, positions.cols());
  for (Eigen::Index i = 0; i < positions.cols(); ++i) {
    const float* position = positions.col(i).data();
    std::copy_n(position, dimension, right.col(i).data());
    right(dimension, i) = 1;
    right(dimension + 1, i) = Dot(position, position, dimension);
  }
  Multiply(left, right, features);
  // The floor keeps products of features from becoming denormal, which is very slow.
  TakeExponentials(features.data(), features.size(), gamma, -20, height);
}

Eigen::MatrixXf Kernel::Backward(const MatrixView& positions, const MatrixView& features,
                                 const MatrixView& by_features) const {
  const Eigen::MatrixXf pull = by_features.cwiseProduct(features);
  const Eigen::RowVectorXf totals = pull.colwise().sum();
  return 2 * gamma * (Product(centres, pull) - positions * totals.asDiagonal());
}

}  // namespace linkrec::orfp
