#include "core/training/orfp/shared_process.h"

#include <Eigen/Cholesky>
#include <random>

#include "core/base/random.h"

namespace linkrec::orfp {
namespace {

using Eigen::MatrixXf;

constexpr int kSampleSize = 5000;
constexpr int kRounds = 5;
// Noise of this size keeps the centres apart where many nodes have the same position.
constexpr float kJitter = 0.1F;

MatrixXf Centres(const MatrixXf& positions, const Settings& settings) {
  Random random{settings.seed};
  std::normal_distribution<float> jitter(0, kJitter);
  MatrixXf sample(positions.rows(), kSampleSize);
  for (auto point : sample.colwise()) {
    point = positions.col(random.Below(positions.cols()));
    for (float& value : point) value += jitter(random);
  }
  MatrixXf centres = sample.leftCols(settings.centres);
  for (int round = 0; round < kRounds; ++round) {
    // Each centre counts as one of its own points, so none is left without any.
    MatrixXf sums = centres;
    Eigen::VectorXf counts = Eigen::VectorXf::Ones(centres.cols());
    for (const auto point : sample.colwise()) {
      Eigen::Index nearest = 0;
      (centres.colwise() - point).colwise().squaredNorm().minCoeff(&nearest);
      sums.col(nearest) += point;
      ++counts[nearest];
    }
    centres = sums * counts.cwiseInverse().asDiagonal();
  }
  return RecipeFor(settings).centre_scale * centres;
}

}  // namespace

SharedProcess::SharedProcess(const MatrixXf& positions, const Settings& settings)
    : kernel_{Centres(positions, settings), static_cast<float>(settings.gamma)},
      amplitude_(settings.amplitude) {
  const MatrixXf identity = MatrixXf::Identity(settings.centres, settings.centres);
  MatrixXf gram = identity;
  kernel_.Features(kernel_.centres, gram);
  whitening_ = (gram + 0.01F * identity).llt().matrixL().solve(identity);
}

}  // namespace linkrec::orfp
