#pragma once

// These are not left to Eigen for two reasons: they pick the processor's widest vector instructions
// at run time, and a column of the result does not depend, even in its last bit, on where in the
// batch it stands.

#include <Eigen/Core>

namespace linkrec {

using MatrixView = Eigen::Ref<const Eigen::MatrixXf>;

// a · b, or a · bᵀ. `product` has the right shape already.
void Multiply(const MatrixView& a, const MatrixView& b, Eigen::Ref<Eigen::MatrixXf> product);
void MultiplyTransposed(const MatrixView& a, const MatrixView& b,
                        Eigen::Ref<Eigen::MatrixXf> product);

inline Eigen::MatrixXf Product(const MatrixView& a, const MatrixView& b) {
  Eigen::MatrixXf product(a.rows(), b.cols());
  Multiply(a, b, product);
  return product;
}

inline Eigen::MatrixXf ProductTransposed(const MatrixView& a, const MatrixView& b) {
  Eigen::MatrixXf product(a.rows(), b.rows());
  MultiplyTransposed(a, b, product);
  return product;
}

// The dot product of the vector with each of `count` columns of its length, which are contiguous.
void DotEach(const Eigen::VectorXf& vector, const float* columns, size_t count, float* dots);

}  // namespace linkrec
