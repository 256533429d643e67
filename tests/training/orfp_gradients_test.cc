// Both trainers' gradients against finite differences of their objectives, written out naively.

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <functional>
#include <random>

#include "core/scorers/orfp/probit.h"
#include "core/training/orfp/local_block.h"
#include "core/training/orfp/shared_gradient.h"
#include "core/training/orfp/shared_process.h"
#include "gtest/gtest.h"

namespace linkrec::orfp {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;

MatrixXf RandomMatrix(int rows, int columns, Random& random) {
  std::normal_distribution<float> normal;
  return MatrixXf::NullaryExpr(rows, columns, [&] { return normal(random); });
}

std::vector<Example> RandomExamples(int count, int nodes, Random& random) {
  std::vector<Example> examples(count);
  for (Example& example : examples) {
    const NodeId source = random.Below(nodes);
    const NodeId target = (source + 1 + random.Below(nodes - 1)) % nodes;
    example = {source, target, random() % 3 == 0 ? 0.5F : 1, random() % 2 == 0};
  }
  return examples;
}

// Of `objective` by each entry of `point`, which it reads.
MatrixXd FiniteDifferences(MatrixXd& point, const std::function<double()>& objective) {
  constexpr double kStep = 1e-5;
  MatrixXd gradient = point;
  for (Eigen::Index i = 0; i < point.size(); ++i) {
    const double before = point(i);
    point(i) = before + kStep;
    const double above = objective();
    point(i) = before - kStep;
    gradient(i) = (above - objective()) / (2 * kStep);
    point(i) = before;
  }
  return gradient;
}

double RelativeError(const MatrixXd& actual, const MatrixXd& expected) {
  return (actual - expected).norm() / expected.norm();
}

class GradientTest : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Undirected, GradientTest, testing::Bool());

TEST_P(GradientTest, OfTheSharedTrainer) {
  constexpr int kNodes = 70;  // two chunks
  const bool undirected = GetParam();
  const Settings settings{.dimension = 3, .gamma = 0.4, .centres = 5};
  Random random{1};
  const MatrixXf positions = RandomMatrix(3, kNodes, random);
  MatrixXf weights = 0.3F * RandomMatrix(5, 5, random);
  if (undirected) weights = (weights + weights.transpose()).eval();
  const std::vector<Example> examples = RandomExamples(200, kNodes, random);

  const SharedProcess process(positions, settings);
  const MatrixXf coupling = process.Coupling(weights);
  SharedGradient gradient(process.kernel(), kNodes, undirected, 2);
  gradient.Compute(positions, coupling, 0.2F, [&](size_t chunk, std::vector<Example>& out) {
    std::ranges::copy_if(examples, std::back_inserter(out), [&](const Example& example) {
      return example.source - gradient.chunks().Begin(chunk) < gradient.chunks().Size(chunk);
    });
  });
  MatrixXf by_positions(3, kNodes);
  by_positions << gradient.ByPositions(0, positions, coupling),
      gradient.ByPositions(1, positions, coupling);

  MatrixXd u = positions.cast<double>();
  MatrixXd w = weights.cast<double>();
  MatrixXd b = MatrixXd::Constant(1, 1, 0.2);
  const MatrixXd centres = process.kernel().centres.cast<double>();
  const auto features = [&](const Eigen::VectorXd& position) -> Eigen::VectorXd {
    return (-0.4 * (centres.colwise() - position).colwise().squaredNorm()).array().exp();
  };
  MatrixXd gram = 0.01 * MatrixXd::Identity(5, 5);
  for (int c = 0; c < 5; ++c) gram.col(c) += features(centres.col(c));
  const MatrixXd inverse = MatrixXd(gram.llt().matrixL()).inverse();
  const auto log_likelihood = [&] {
    const MatrixXd used = undirected ? MatrixXd((w + w.transpose()) / 2) : w;
    const MatrixXd a = settings.amplitude * inverse.transpose() * used * inverse;
    double sum = 0;
    for (const Example& example : examples) {
      const double x =
          b(0) + features(u.col(example.target)).dot(a * features(u.col(example.source)));
      sum += example.weight * std::log(NormalCdf(example.link ? x : -x));
    }
    return sum;
  };
  EXPECT_LT(RelativeError(by_positions.cast<double>(), FiniteDifferences(u, log_likelihood)), 1e-4);
  EXPECT_LT(RelativeError(process.Backward(gradient.by_coupling()).cast<double>(),
                          FiniteDifferences(w, log_likelihood)),
            1e-4);
  EXPECT_NEAR(gradient.by_bias(), FiniteDifferences(b, log_likelihood)(0), 1e-2);
}

TEST_P(GradientTest, OfALocalBlockWhoseStepClimbs) {
  Random random{2};
  LocalBlock block(RandomExamples(12, 8, random), RandomMatrix(3, 8, random), 0.4, GetParam());
  block.Expect();
  MatrixXd positions = block.positions();
  MatrixXd gradient = positions;
  const double before = block.Objective(positions, gradient);
  MatrixXd ignored = positions;
  EXPECT_LT(
      RelativeError(gradient, FiniteDifferences(
                                  positions, [&] { return block.Objective(positions, ignored); })),
      1e-7);

  block.Maximise(0.001, 5);
  EXPECT_GT(block.Objective(block.positions(), ignored), before + 0.1);
  block.Maximise(100, 20);
  EXPECT_EQ(block.positions().norm(), 0);  // the l1 term
}

TEST(Probit, TheResidualIsFiniteAndContinuousInTheTails) {
  EXPECT_NEAR(Residual(0.0, true), std::sqrt(2 / std::numbers::pi), 1e-12);
  EXPECT_NEAR(Residual(-7.9999F, true), Residual(-8.0001F, true), 0.005);
  EXPECT_NEAR(Residual(1000.0F, false), -1000, 0.01);
  EXPECT_EQ(Residual(1000.0F, true), 0);
}

TEST(Kernel, BlurredFeaturesAreTheMeanUnderNoise) {
  Random random{3};
  const Kernel kernel{RandomMatrix(2, 4, random), 0.5F};
  const MatrixXf position = RandomMatrix(2, 1, random);
  MatrixXf sampled(4, 100'000);
  kernel.Features((0.4F * RandomMatrix(2, 100'000, random)).colwise() + position.col(0), sampled);
  MatrixXf blurred(4, 1);
  kernel.Blurred(0.4F).Features(position, blurred);
  EXPECT_LT(RelativeError(blurred.cast<double>(), sampled.cast<double>().rowwise().mean()), 0.01);
}

}  // namespace
}  // namespace linkrec::orfp
