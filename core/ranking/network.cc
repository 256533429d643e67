#include "core/ranking/network.h"

#include "core/ranking/matrix_product.h"

namespace linkrec {
namespace {

using Eigen::MatrixXf;

// Keeps a feature far outside what training saw from deciding alone.
constexpr float kMostDeviations = 8;

void Layer(const MatrixXf& weights, const MatrixXf& bias, const MatrixXf& input, MatrixXf& output) {
  Multiply(weights, input, output);
  output = (output.colwise() + bias.col(0)).cwiseMax(0);
}

// Turns a gradient by a layer's output into one by what went into its rectifiers.
void ThroughRectifiers(const MatrixXf& output, MatrixXf& gradient) {
  // A product, since Eigen does not vectorise a choice.
  gradient.array() *= (output.array() * 1e30F).min(1);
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
  pass.input = ((features.colwise() - mean).array().colwise() * scale.array())
                   .min(kMostDeviations)
                   .max(-kMostDeviations);
  Layer(parts[kFirst], parts[kFirstBias], pass.input, pass.first);
  Layer(parts[kSecond], parts[kSecondBias], pass.first, pass.second);
  pass.log_odds.resize(features.cols());
  for (Eigen::Index i = 0; i < features.cols(); ++i) {
    pass.log_odds[i] = parts[kOutput].col(0).dot(pass.second.col(i)) + parts[kOutputBias](0);
  }
}

Network::Parts Network::Backward(const Pass& pass, const Eigen::VectorXf& by_log_odds) const {
  Parts gradient;
  gradient[kOutput] = pass.second * by_log_odds;
  gradient[kOutputBias] = MatrixXf::Constant(1, 1, by_log_odds.sum());

  MatrixXf by_second = parts[kOutput].col(0) * by_log_odds.transpose();
  ThroughRectifiers(pass.second, by_second);
  MultiplyTransposed(by_second, pass.first, gradient[kSecond]);
  gradient[kSecondBias] = by_second.rowwise().sum();

  MatrixXf by_first;
  Multiply(parts[kSecond].transpose(), by_second, by_first);
  ThroughRectifiers(pass.first, by_first);
  MultiplyTransposed(by_first, pass.input, gradient[kFirst]);
  gradient[kFirstBias] = by_first.rowwise().sum();
  return gradient;
}

}  // namespace linkrec
