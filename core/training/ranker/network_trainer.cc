#include "core/training/ranker/network_trainer.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/base/error.h"
#include "core/base/priority.h"
#include "core/math/adam.h"

namespace linkrec {
namespace {

constexpr size_t kBatchSize = 512;
constexpr float kRate = 0.005F;
// Training starts from the log-odds of a typical candidate.
constexpr float kFirstGuess = -6;

struct Schedule {
  size_t epochs;
  float weight_decay;
};
constexpr Schedule kUntimed = {.epochs = 5, .weight_decay = 0.1F};
// Attributes bring more to learn.
constexpr Schedule kUntimedWithAttributes = {.epochs = 8, .weight_decay = 0.04F};
// The future differs from the past, so a network that forecasts must fit its examples less closely.
constexpr Schedule kTimed = {.epochs = 6, .weight_decay = 0.2F};

struct Example {
  const int16_t* features;
  Label label;
};

Network StartingNetwork(const std::vector<Example>& examples, int inputs, Random& random) {
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(inputs);
  Eigen::ArrayXd squares = sum;
  Eigen::ArrayXf unpacked(inputs);
  for (size_t i = 0; i < examples.size(); ++i) {
    GiveWayAt(i);
    PackedFeatures::Unpack(examples[i].features, {unpacked.data(), unpacked.data() + inputs});
    const auto features = unpacked.cast<double>();
    sum += features;
    squares += features.square();
  }
  const double count = std::max<size_t>(examples.size(), 1);
  const Eigen::ArrayXd mean = sum / count;
  const Eigen::ArrayXd deviation = (squares / count - mean.square()).max(0).sqrt();

  Network network(inputs);
  network.mean = mean.cast<float>();
  network.scale = (deviation > 1e-3).select(deviation.max(0.1).inverse(), 0).cast<float>();
  std::normal_distribution<float> normal;
  const auto draw = [&](auto weights) {
    for (float& weight : weights) weight = 0.1F * normal(random);
  };
  draw(network.parts[Network::kFirst].reshaped());
  draw(network.parts[Network::kSecond].reshaped());
  draw(network.parts[Network::kOutput].reshaped());
  network.parts[Network::kOutputBias](0) = kFirstGuess;
  return network;
}

// Returns the gradient of the batch's log-likelihood.
Network::Parts Gradient(const Network& network, std::span<const Example> batch,
                        Network::Pass& pass) {
  Eigen::MatrixXf features(network.input_count(), batch.size());
  for (size_t i = 0; i < batch.size(); ++i)
    PackedFeatures::Unpack(batch[i].features,
                           {&features(0, i), static_cast<size_t>(features.rows())});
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

absl::StatusOr<Network> TrainNetwork(std::span<const UserExamples> users, bool timed,
                                     size_t attribute_count, uint64_t seed,
                                     const Progress& progress) {
  const Schedule& untimed = attribute_count > 0 ? kUntimedWithAttributes : kUntimed;
  const Schedule& schedule = timed ? kTimed : untimed;
  std::vector<Example> examples;
  examples.reserve(PairCount(users));
  for (const UserExamples& user : users) {
    for (size_t i = 0; i < user.labels.size(); ++i) {
      examples.push_back({user.features.ColumnAt(i), user.labels[i]});
    }
  }
  Random random{seed};
  Network network = StartingNetwork(examples, FeatureCount(timed, attribute_count), random);
  std::vector<Adam> optimisers;
  for (const Eigen::MatrixXf& part : network.parts)
    optimisers.emplace_back(part.rows(), part.cols());

  Network::Pass pass;
  const size_t batches = (examples.size() + kBatchSize - 1) / kBatchSize;
  for (size_t step = 0; step < schedule.epochs * batches; ++step) {
    const float done = 1.0F * step / (schedule.epochs * batches);
    if (step % 100 == 0) LINKREC_RETURN_IF_ERROR(progress.Report(done));
    GiveWay();
    const size_t first = step % batches * kBatchSize;
    if (first == 0) std::ranges::shuffle(examples, random);
    const Network::Parts gradient = Gradient(
        network, std::span(examples).subspan(first, std::min(kBatchSize, examples.size() - first)),
        pass);
    const float rate = kRate * (1 - done);
    for (size_t part = 0; part < Network::kPartCount; ++part) {
      if (part != Network::kOutputBias) network.parts[part] *= 1 - rate * schedule.weight_decay;
      optimisers[part].NextStep(rate);
      optimisers[part].Move(network.parts[part], gradient[part]);
    }
  }
  return network;
}

}  // namespace linkrec
