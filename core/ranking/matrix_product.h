#pragma once

#include <Eigen/Core>

namespace linkrec {

// a · b, or a · bᵀ, where the rows of `a` are a multiple of 16.
//
// This is not left to Eigen for two reasons: it picks the processor's widest vector instructions at
// run time, and a column of the result does not depend, even in its last bit, on where in the batch
// it stands.
void Multiply(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b, Eigen::MatrixXf& product);
void MultiplyTransposed(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b,
                        Eigen::MatrixXf& product);

}  // namespace linkrec
