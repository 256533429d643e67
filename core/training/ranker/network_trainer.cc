#include "core/training/ranker/network_trainer.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/error.h"
#include "core/math/adam.h"

namespace linkrec {
namespace {

constexpr size_t kBatchSize = 512;
constexpr float kRate = 0.005F;
// Training starts from the log-odds of a typical candidate.
constexpr float kFirstGuess = -6;
// Starting weights are drawn for this input twice. That keeps the network which a seed gives, and
// so the published measurements, the same as when an unused input stood here.
constexpr Eigen::Index kInputDrawnTwice = 59;

struct Example {
  const float* features;
  Label label;
};

Eigen::Map<const Eigen::VectorXf> FeaturesOf(const Example& example) {
  return {example.features, FeatureCount()};
}

Network StartingNetwork(const std::vector<Example>& examples, Random& random) {
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(FeatureCount());
  Eigen::ArrayXd squares = sum;
  for (const Example& example : examples) {
    const auto features = FeaturesOf(example).array().cast<double>();
    sum += features;
    squares += features.square();
  }
  const Eigen::ArrayXd mean = sum / examples.size();
  const Eigen::ArrayXd deviation = (squares / examples.size() - mean.square()).max(0).sqrt();

  Network network;
  network.mean = mean.cast<float>();
  network.scale = (deviation > 1e-3).select(deviation.max(0.1).inverse(), 0).cast<float>();
  std::normal_distribution<float> normal;
  const auto draw = [&](auto weights) {
    for (float& weight : weights) weight = 0.1F * normal(random);
  };
  for (Eigen::Index input = 0; input < FeatureCount(); ++input) {
    if (input == kInputDrawnTwice) draw(network.parts[Network::kFirst].col(input));
    draw(network.parts[Network::kFirst].col(input));
  }
  draw(network.parts[Network::kSecond].reshaped());
  draw(network.parts[Network::kOutput].reshaped());
  network.parts[Network::kOutputBias](0) = kFirstGuess;
  return network;
}

// Returns the gradient of the batch's log-likelihood.
Network::Parts Gradient(const Network& network, std::span<const Example> batch,
                        Network::Pass& pass) {
  Eigen::MatrixXf features(FeatureCount(), batch.size());
  for (size_t i = 0; i < batch.size(); ++i) features.col(i) = FeaturesOf(batch[i]);
  network.Forward(features, pass);
  Eigen::VectorXf by_log_odds(batch.size());
  for (size_t i = 0; i < batch.size(); ++i) {
    const Label& label = batch[i].label;
    const float log_odds = std::clamp(pass.log_odds[i] + label.offset, -25.0F, 25.0F);
    by_log_odds[i] = label.weight * ((label.link ? 1 : 0) - 1 / (1 + std::exp(-log_odds)));
  }
  return network.Backward(pass, by_log_odds);
}

}  // namespace

absl::StatusOr<Network> TrainNetwork(const std::vector<UserExamples>& users,
                                     std::span<const int> ignored_rows, uint64_t seed,
                                     const Progress& progress, const NetworkSettings& settings) {
  std::vector<Example> examples;
  for (const UserExamples& user : users) {
    for (size_t i = 0; i < user.labels.size(); ++i) {
      examples.push_back({user.features.col(i).data(), user.labels[i]});
    }
  }
  Random random{seed};
  Network network = StartingNetwork(examples, random);
  for (const int row : ignored_rows) network.scale[row] = 0;
  std::vector<Adam> optimisers;
  for (const Eigen::MatrixXf& part : network.parts)
    optimisers.emplace_back(part.rows(), part.cols());

  Network::Pass pass;
  const size_t batches = (examples.size() + kBatchSize - 1) / kBatchSize;
  for (size_t step = 0; step < settings.epochs * batches; ++step) {
    const float done = 1.0F * step / (settings.epochs * batches);
    if (step % 100 == 0) LINKREC_RETURN_IF_ERROR(progress.Report(done));
    const size_t first = step % batches * kBatchSize;
    if (first == 0) std::ranges::shuffle(examples, random);
    const Network::Parts gradient = Gradient(
        network, std::span(examples).subspan(first, std::min(kBatchSize, examples.size() - first)),
        pass);
    const float rate = kRate * (1 - done);
    for (size_t part = 0; part < Network::kPartCount; ++part) {
      if (part != Network::kOutputBias) network.parts[part] *= 1 - rate * settings.weight_decay;
      optimisers[part].NextStep(rate);
      optimisers[part].Move(network.parts[part], gradient[part]);
    }
  }
  return network;
}

}  // namespace linkrec
