#include "core/scorers/ranker/network.h"

#include <algorithm>

#include "core/math/matrix_product.h"
#include "core/math/simd.h"

namespace linkrec {
namespace {

using Eigen::MatrixXf;

// Inputs are clamped to this, so that one value far outside what training saw cannot decide alone.
constexpr float kMostDeviations = 8;

static_assert(Network::kFirstWidth % kVectorWidth == 0 &&
              Network::kSecondWidth % kVectorWidth == 0);

LINKREC_VECTORISED void Standardise(const Network& network, const MatrixXf& features,
                                    MatrixXf& input) {
  const Eigen::Index rows = network.input_count();
  const Eigen::Index last_vector = rows - static_cast<Eigen::Index>(kVectorWidth);
  input.resize(rows, features.cols());
  const FloatVector most = FloatVector{} + kMostDeviations;
  for (Eigen::Index column = 0; column < features.cols(); ++column) {
    for (Eigen::Index next = 0; next < rows; next += kVectorWidth) {
      // If the rows do not fill whole vectors, the last vector overlaps the one before it.
      const Eigen::Index row = std::min(next, last_vector);
      const FloatVector deviations =
          (Load(&features(row, column)) - Load(network.mean.data() + row)) *
          Load(network.scale.data() + row);
      Save(Max(Min(deviations, most), -most), &input(row, column));
    }
  }
}

LINKREC_VECTORISED void Layer(const MatrixXf& weights, const MatrixXf& bias, const MatrixXf& input,
                              MatrixXf& output) {
  const Eigen::Index rows = weights.rows();
  output.resize(rows, input.cols());
  Multiply(weights, input, output);
  for (float* column = output.data(); column < output.data() + output.size(); column += rows) {
    for (Eigen::Index row = 0; row < rows; row += kVectorWidth) {
      Save(Max(Load(column + row) + Load(bias.data() + row), FloatVector{}), column + row);
    }
  }
}

// Turns the gradient with respect to a layer's output into that with respect to its rectifiers'
// input.
LINKREC_VECTORISED void ThroughRectifiers(const MatrixXf& output, MatrixXf& gradient) {
  for (Eigen::Index i = 0; i < output.size(); i += kVectorWidth) {
    Save(Load(output.data() + i) > 0 ? Load(gradient.data() + i) : FloatVector{},
         gradient.data() + i);
  }
}

}  // namespace

Network::Network(int input_count)
    : mean(Eigen::VectorXf::Zero(input_count)),
      scale(mean),
      parts{MatrixXf::Zero(kFirstWidth, input_count),  MatrixXf::Zero(kFirstWidth, 1),
            MatrixXf::Zero(kSecondWidth, kFirstWidth), MatrixXf::Zero(kSecondWidth, 1),
            MatrixXf::Zero(kSecondWidth, 1),           MatrixXf::Zero(1, 1)} {}

void Network::Forward(const MatrixXf& features, Pass& pass) const {
  Standardise(*this, features, pass.input);
  Layer(parts[kFirst], parts[kFirstBias], pass.input, pass.first);
  Layer(parts[kSecond], parts[kSecondBias], pass.first, pass.second);
  pass.log_odds.resize(features.cols());
  DotEach(parts[kOutput].col(0), pass.second.data(), features.cols(), pass.log_odds.data());
  pass.log_odds.array() += parts[kOutputBias](0);
}

Network::Parts Network::Backward(const Pass& pass, const Eigen::VectorXf& by_log_odds) const {
  Parts gradient;
  gradient[kOutput] = pass.second * by_log_odds;
  gradient[kOutputBias] = MatrixXf::Constant(1, 1, by_log_odds.sum());

  MatrixXf by_second = parts[kOutput].col(0) * by_log_odds.transpose();
  ThroughRectifiers(pass.second, by_second);
  gradient[kSecond] = ProductTransposed(by_second, pass.first);
  gradient[kSecondBias] = by_second.rowwise().sum();

  MatrixXf by_first = Product(parts[kSecond].transpose(), by_second);
  ThroughRectifiers(pass.first, by_first);
  gradient[kFirst] = ProductTransposed(by_first, pass.input);
  gradient[kFirstBias] = by_first.rowwise().sum();
  return gradient;
}

}  // namespace linkrec
