#include "core/scorers/ranker/network.h"

#include <random>

#include "core/training/ranker/network_trainer.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

using Eigen::MatrixXf;

int Inputs() { return FeatureCount(/*timed=*/false); }

MatrixXf RandomMatrix(Eigen::Index rows, Eigen::Index columns, Random& random) {
  std::normal_distribution<float> normal;
  return MatrixXf::NullaryExpr(rows, columns, [&] { return normal(random); });
}

Network RandomNetwork(Random& random) {
  Network network(Inputs());
  network.scale.setOnes();
  for (MatrixXf& part : network.parts) part = 0.2F * RandomMatrix(part.rows(), part.cols(), random);
  return network;
}

TEST(Network, AColumnsResultDoesNotDependOnTheBatch) {
  Random random{2};
  const Network network = RandomNetwork(random);
  const MatrixXf features = RandomMatrix(Inputs(), 11, random);
  Network::Pass batch;
  Network::Pass alone;
  network.Forward(features, batch);
  for (int i = 0; i < 11; ++i) {
    network.Forward(features.col(i), alone);
    EXPECT_EQ(alone.log_odds[0], batch.log_odds[i]);
  }
}

TEST(Network, TheGradientAgreesWithFiniteDifferences) {
  Random random{3};
  Network network = RandomNetwork(random);
  const MatrixXf features = RandomMatrix(Inputs(), 3, random);
  const Eigen::VectorXf weights = RandomMatrix(3, 1, random);
  Network::Pass pass;
  const auto objective = [&] {
    network.Forward(features, pass);
    return pass.log_odds.dot(weights);
  };
  const float before = objective();
  const Network::Parts gradient = network.Backward(pass, weights);
  for (size_t part = 0; part < Network::kPartCount; ++part) {
    const MatrixXf step = 1e-3F * gradient[part].normalized();
    network.parts[part] += step;
    EXPECT_NEAR((objective() - before) / 1e-3 / gradient[part].norm(), 1, 0.03) << part;
    network.parts[part] -= step;
  }
}

TEST(PackedFeatures, KeepEachLogarithmWithinHalfAStep) {
  Random random{3};
  MatrixXf features(Inputs(), 20);
  for (float& value : features.reshaped()) value = 60 * random.Uniform() - 30;
  const PackedFeatures packed(features);
  const MatrixXf unpacked = packed.Unpacked();
  EXPECT_LE((unpacked - features).cwiseAbs().maxCoeff(), 1.0F / 2048);
  std::vector<float> column(Inputs());
  PackedFeatures::Unpack(packed.ColumnAt(7), column);
  EXPECT_TRUE(std::ranges::equal(column, unpacked.col(7)));
}

TEST(TrainNetwork, LearnsTrueOddsFromSampledNonLinks) {
  const auto truth = [](float x) { return -4 + 1.5F * std::abs(x); };
  constexpr float kKept = 0.1F;  // of the non-links
  Random random{4};
  std::vector<UserExamples> users(1);
  MatrixXf all = MatrixXf::Zero(Inputs(), 60'000);
  for (auto features : all.colwise()) {
    bool link = false;
    do {
      features[0] = 4 * random.Uniform() - 2;
      link = random.Uniform() < 1 / (1 + std::exp(-truth(features[0])));
    } while (!link && random.Uniform() > kKept);
    users[0].labels.push_back({link, -std::log(kKept), 1});
  }
  users[0].features = PackedFeatures(all);
  const Network network = Must(TrainNetwork(users, /*timed=*/false, 0, 1, {}));
  Network::Pass pass;
  for (const float x : {-1.5F, -0.5F, 0.7F, 1.8F}) {
    MatrixXf features = MatrixXf::Zero(Inputs(), 1);
    features(0) = x;
    network.Forward(features, pass);
    EXPECT_NEAR(pass.log_odds[0], truth(x), 0.15) << x;
  }
}

}  // namespace
}  // namespace linkrec
