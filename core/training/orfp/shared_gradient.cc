#include "core/training/orfp/shared_gradient.h"

#include <array>
#include <span>

#include "core/base/priority.h"
#include "core/math/matrix_product.h"
#include "core/math/simd.h"
#include "core/math/vector_math.h"

namespace linkrec::orfp {

using Eigen::MatrixXf;

// The residuals of this many examples are computed at once, while their features are in the cache.
constexpr size_t kBlock = 128;
// Features are prefetched this many examples ahead.
constexpr size_t kAhead = 12;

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

LINKREC_VECTORISED void SharedGradient::AddToSources(size_t chunk, const MatrixXf& coupling,
                                                     float bias, Examples examples) {
  std::vector<Example> batch;
  examples(chunk, batch);
  ChunkResult& result = results_[chunk];
  for (auto& passed : result.passed) passed.clear();
  result.by_bias = 0;

  const size_t begin = chunks_.Begin(chunk);
  const auto features = features_.middleCols(begin, chunks_.Size(chunk));
  auto sums = as_source_.middleCols(begin, chunks_.Size(chunk));
  sums.setZero();
  const MatrixXf coupled = Product(coupling, features);

  const size_t rows = features_.rows();
  const uint32_t nodes_per_owner = features_.cols() / kOwners + 1;
  std::array<float, kBlock> values;
  for (size_t first = 0; first < batch.size(); first += kBlock) {
    GiveWay();
    const auto block = std::span(batch).subspan(first, std::min(kBlock, batch.size() - first));
    for (size_t i = 0; i < block.size(); ++i) {
      if (first + i + kAhead < batch.size())
        Prefetch(&features_(0, batch[first + i + kAhead].target), rows);
      const float x =
          bias + Dot(&coupled(0, block[i].source - begin), &features_(0, block[i].target), rows);
      values[i] = (2.0F * block[i].link - 1) * x;
    }
    TakeMillsRatios(values.data(), block.size());
    for (size_t i = 0; i < block.size(); ++i) {
      const auto& [source, target, weight, link] = block[i];
      const float residual = (2.0F * link - 1) * weight * values[i];
      AddScaled(&sums(0, source - begin), residual, &features_(0, target), rows);
      result.passed[target / nodes_per_owner].push_back({source, target, residual});
      result.by_bias += residual;
    }
  }
  result.by_coupling = ProductTransposed(sums, features);
}

LINKREC_VECTORISED void SharedGradient::AddToTargets(size_t owner) {
  MatrixXf& sums = undirected_ ? as_source_ : as_target_;
  const size_t rows = features_.rows();
  for (const ChunkResult& result : results_) {
    const std::vector<Passed>& passed = result.passed[owner];
    for (size_t i = 0; i < passed.size(); ++i) {
      if (i + kAhead < passed.size()) {
        Prefetch(&sums(0, passed[i + kAhead].target), rows);
        Prefetch(&features_(0, passed[i + kAhead].source), rows);
      }
      AddScaled(&sums(0, passed[i].target), passed[i].residual, &features_(0, passed[i].source),
                rows);
    }
  }
}

MatrixXf SharedGradient::ByPositions(size_t chunk, const MatrixXf& positions,
                                     const MatrixXf& coupling) const {
  const auto part = [&](const MatrixXf& matrix) {
    return matrix.middleCols(chunks_.Begin(chunk), chunks_.Size(chunk));
  };
  MatrixXf by_features = Product(coupling.transpose(), part(as_source_));
  if (!undirected_) by_features += Product(coupling, part(as_target_));
  return kernel_.Backward(part(positions), part(features_), by_features);
}

}  // namespace linkrec::orfp
