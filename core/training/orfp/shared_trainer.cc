#include "core/training/orfp/shared_trainer.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/math/adam.h"
#include "core/scorers/orfp/noise.h"
#include "core/scorers/orfp/pace.h"
#include "core/training/orfp/shared_gradient.h"
#include "core/training/orfp/shared_process.h"

namespace linkrec::orfp {
namespace {

using Eigen::MatrixXf;

constexpr int kWarmUpSteps = 20;
constexpr int kFitSteps = 100;
constexpr float kBiasRate = 0.05F;

class Trainer {
 public:
  Trainer(const Graph& graph, const Settings& settings, const ZeroLinks& zero_links,
          MatrixXf positions)
      : graph_(graph),
        settings_(settings),
        zero_links_(zero_links),
        batches_(BatchesPerSweep(graph)),
        positions_(std::move(positions)),
        process_(positions_, settings),
        gradient_(process_.kernel(), graph.node_count(), graph.undirected(), settings.threads) {}

  void WarmUp() { Ascend(positions_, process_.Coupling(weights_), 1); }

  void Step(float pace, bool move_positions) {
    gradient_.chunks().InParallel(gradient_.threads(), [&](size_t chunk, size_t begin,
                                                           size_t count) {
      Random random{settings_.seed, step_, chunk, 1};
      noisy_.middleCols(begin, count) = positions_.middleCols(begin, count) +
                                        Noise(positions_.rows(), count, settings_.noise, random);
    });
    const MatrixXf coupling = process_.Coupling(weights_);
    Ascend(noisy_, coupling, pace);
    if (!move_positions) return;
    position_adam_.NextStep(recipe_.position_rate * pace);
    gradient_.chunks().InParallel(
        gradient_.threads(), [&](size_t chunk, size_t begin, size_t count) {
          const MatrixXf gradient = batches_ * gradient_.ByPositions(chunk, noisy_, coupling) -
                                    settings_.prior * positions_.middleCols(begin, count);
          position_adam_.Move(positions_, gradient, begin);
        });
  }

  Parameters Finish() && {
    return {.kernel = process_.kernel(),
            .noise = static_cast<float>(settings_.noise),
            .coupling = process_.Coupling(weights_),
            .bias = bias_(0),
            .positions = std::move(positions_)};
  }

 private:
  // Computes the gradient of the next mini-batch, and moves W and b along it.
  void Ascend(const MatrixXf& positions, const MatrixXf& coupling, float pace) {
    gradient_.Compute(positions, coupling, bias_(0),
                      [&](size_t chunk, std::vector<Example>& out) { AppendBatch(chunk, out); });
    weight_adam_.NextStep(recipe_.weight_rate * pace);
    weight_adam_.Move(weights_, batches_ * process_.Backward(gradient_.by_coupling()) - weights_);
    // Rounding errors would otherwise make the weights asymmetric.
    if (graph_.undirected()) weights_ = ((weights_ + weights_.transpose()) / 2).eval();
    bias_adam_.NextStep(kBiasRate * pace);
    bias_adam_.Move(bias_, MatrixXf::Constant(1, 1, gradient_.by_bias()));
    ++step_;
  }

  // Each link is in exactly one batch of a sweep. A source's links go to the batches in turn,
  // starting at a random one.
  void AppendBatch(size_t chunk, std::vector<Example>& out) const {
    const NodeId begin = gradient_.chunks().Begin(chunk);
    const size_t count = gradient_.chunks().Size(chunk);
    Random dealer{settings_.seed, step_ / batches_, chunk, 2};
    std::vector<NodeId> buffer;
    for (NodeId source = begin; source < begin + count; ++source) {
      const std::span<const NodeId> targets = graph_.Out(source).Flatten(buffer);
      size_t at = (dealer.Below(batches_) + step_) % batches_;
      if (graph_.undirected()) at += std::ranges::lower_bound(targets, source) - targets.begin();
      for (; at < targets.size(); at += batches_) out.push_back({source, targets[at], 1, true});
    }
    Random random{settings_.seed, step_, chunk, 3};
    zero_links_.Draw(begin, count, 1.0 / batches_, random, out);
  }

  const Graph& graph_;
  const Settings& settings_;
  const Recipe& recipe_ = RecipeFor(settings_);
  const ZeroLinks& zero_links_;
  const int batches_;
  uint64_t step_ = 0;

  MatrixXf positions_;
  MatrixXf noisy_ = positions_;
  MatrixXf weights_ = MatrixXf::Zero(settings_.centres, settings_.centres);
  MatrixXf bias_ = MatrixXf::Constant(1, 1, recipe_.first_bias);
  Adam position_adam_{positions_.rows(), positions_.cols()};
  Adam weight_adam_{weights_.rows(), weights_.cols()};
  Adam bias_adam_{1, 1};

  const SharedProcess process_;
  SharedGradient gradient_;
};

}  // namespace

absl::StatusOr<Parameters> TrainShared(const Graph& graph, const Settings& settings,
                                       const ZeroLinks& zero_links, MatrixXf positions,
                                       const Progress& progress) {
  Trainer trainer(graph, settings, zero_links, std::move(positions));
  const int steps = settings.sweeps * BatchesPerSweep(graph);
  for (int step = -kWarmUpSteps; step < steps; ++step) {
    LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * (kWarmUpSteps + step) / (kWarmUpSteps + steps)));
    step < 0 ? trainer.WarmUp() : trainer.Step(Pace(step, steps), true);
  }
  return std::move(trainer).Finish();
}

absl::StatusOr<Parameters> FitProcess(const Graph& graph, const Settings& settings,
                                      const ZeroLinks& zero_links, MatrixXf positions,
                                      const Progress& progress) {
  Trainer trainer(graph, settings, zero_links, std::move(positions));
  for (int step = 0; step < kFitSteps; ++step) {
    LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * step / kFitSteps));
    trainer.Step(Pace(step, kFitSteps), false);
  }
  return std::move(trainer).Finish();
}

}  // namespace linkrec::orfp
