#include "core/orfp/shared_gradient.h"

#include "core/orfp/probit.h"

namespace linkrec::orfp {

using Eigen::MatrixXf;

SharedGradient::SharedGradient(const Kernel& kernel, size_t nodes, bool undirected, int threads)
    : kernel_(kernel),
      chunks_(nodes),
      undirected_(undirected),
      threads_(chunks_.count() > 8 ? threads : 1),
      features_(kernel.centres.cols(), nodes),
      as_source_(features_.rows(), nodes),
      as_target_(features_.rows(), undirected ? 0 : nodes),
      results_(chunks_.count()) {}

void SharedGradient::Compute(const MatrixXf& positions, const MatrixXf& coupling, float bias,
                             Examples examples) {
  chunks_.InParallel(threads_, [&](size_t, size_t begin, size_t count) {
    kernel_.Features(positions.middleCols(begin, count), features_.middleCols(begin, count));
    if (!undirected_) as_target_.middleCols(begin, count).setZero();
  });
  ParallelFor(threads_, chunks_.count(),
              [&](size_t chunk) { AddToSources(chunk, coupling, bias, examples); });
  ParallelFor(threads_, kOwners, [&](size_t owner) { AddToTargets(owner); });

  by_coupling_.setZero(coupling.rows(), coupling.cols());
  by_bias_ = 0;
  for (const ChunkResult& result : results_) {
    by_coupling_ += result.by_coupling;
    by_bias_ += result.by_bias;
  }
  if (undirected_) by_coupling_ = ((by_coupling_ + by_coupling_.transpose()) / 2).eval();
}

void SharedGradient::AddToSources(size_t chunk, const MatrixXf& coupling, float bias,
                                  Examples examples) {
  std::vector<Example> batch;
  examples(chunk, batch);
  ChunkResult& result = results_[chunk];
  for (auto& passed : result.passed) passed.clear();
  result.by_bias = 0;

  const size_t begin = chunks_.Begin(chunk);
  const auto features = features_.middleCols(begin, chunks_.Size(chunk));
  auto sums = as_source_.middleCols(begin, chunks_.Size(chunk));
  sums.setZero();
  const MatrixXf coupled = coupling * features;
  const size_t nodes_per_owner = features_.cols() / kOwners + 1;
  for (const auto& [source, target, weight, link] : batch) {
    const float x = bias + coupled.col(source - begin).dot(features_.col(target));
    const float residual = weight * Residual(x, link);
    sums.col(source - begin) += residual * features_.col(target);
    result.passed[target / nodes_per_owner].push_back({source, target, residual});
    result.by_bias += residual;
  }
  result.by_coupling.noalias() = sums * features.transpose();
}

void SharedGradient::AddToTargets(size_t owner) {
  MatrixXf& sums = undirected_ ? as_source_ : as_target_;
  for (const ChunkResult& result : results_) {
    for (const auto& [source, target, residual] : result.passed[owner]) {
      sums.col(target) += residual * features_.col(source);
    }
  }
}

MatrixXf SharedGradient::ByPositions(size_t chunk, const MatrixXf& positions,
                                     const MatrixXf& coupling) const {
  const auto part = [&](const MatrixXf& matrix) {
    return matrix.middleCols(chunks_.Begin(chunk), chunks_.Size(chunk));
  };
  MatrixXf by_features = coupling.transpose() * part(as_source_);
  if (!undirected_) by_features.noalias() += coupling * part(as_target_);
  return kernel_.Backward(part(positions), part(features_), by_features);
}

}  // namespace linkrec::orfp
