#include "core/scorers/ranker/network.h"

#include "core/math/matrix_product.h"
#include "core/math/simd.h"

namespace linkrec {
namespace {

using Eigen::MatrixXf;

// Keeps a feature far outside what training saw from deciding alone.
constexpr float kMostDeviations = 8;

static_assert(kFeatureCount % kLaneCount == 0 && Network::kFirstWidth % kLaneCount == 0 &&
              Network::kSecondWidth % kLaneCount == 0);

LINKREC_VECTORISED void Standardise(const Network& network, const MatrixXf& features,
                                    MatrixXf& input) {
  input.resize(kFeatureCount, features.cols());
  const Lanes most = Lanes{} + kMostDeviations;
  for (Eigen::Index first = 0; first < features.size(); first += kFeatureCount) {
    for (int row = 0; row < kFeatureCount; row += kLaneCount) {
      const Lanes deviations =
          (Load(features.data() + first + row) - Load(network.mean.data() + row)) *
          Load(network.scale.data() + row);
      Save(Max(Min(deviations, most), -most), input.data() + first + row);
    }
  }
}

LINKREC_VECTORISED void Layer(const MatrixXf& weights, const MatrixXf& bias, const MatrixXf& input,
                              MatrixXf& output) {
  const Eigen::Index rows = weights.rows();
  output.resize(rows, input.cols());
  Multiply(weights, input, output);
  for (float* column = output.data(); column < output.data() + output.size(); column += rows) {
    for (Eigen::Index row = 0; row < rows; row += kLaneCount) {
      Save(Max(Load(column + row) + Load(bias.data() + row), Lanes{}), column + row);
    }
  }
}

// Turns a gradient by a layer's output into one by what went into its rectifiers.
LINKREC_VECTORISED void ThroughRectifiers(const MatrixXf& output, MatrixXf& gradient) {
  for (Eigen::Index i = 0; i < output.size(); i += kLaneCount) {
    Save(Load(output.data() + i) > 0 ? Load(gradient.data() + i) : Lanes{}, gradient.data() + i);
  }
}

}  // namespace

Network::Network()
    : parts{MatrixXf::Zero(kFirstWidth, kFeatureCount),
            MatrixXf::Zero(kFirstWidth, 1),
            MatrixXf::Zero(kSecondWidth, kFirstWidth),
            MatrixXf::Zero(kSecondWidth, 1),
            MatrixXf::Zero(kSecondWidth, 1),
            MatrixXf::Zero(1, 1)} {}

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
