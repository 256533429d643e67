#pragma once

// Products of matrices of floats. They are not left to Eigen for two reasons: they pick the
// processor's widest vector instructions at run time, and a column of the result does not depend,
// even in its last bit, on its position in the batch.

#include <Eigen/Core>

namespace linkrec {

using MatrixView = Eigen::Ref<const Eigen::MatrixXf>;

// These write a · b and a · bᵀ to `product`, which must have the right shape already.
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

// Writes to `dots` the dot product of the vector with each of `count` columns. The columns have the
// vector's length and lie one after another in memory.
void DotEach(const Eigen::VectorXf& vector, const float* columns, size_t count, float* dots);

}  // namespace linkrec
