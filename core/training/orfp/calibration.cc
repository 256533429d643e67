#include "core/training/orfp/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/math/matrix_product.h"
#include "core/scorers/orfp/probit.h"

namespace linkrec::orfp {
namespace {

using Eigen::MatrixXf;

constexpr size_t kMostSources = 1024;
// This many targets are scored at once, so that their scores stay in the cache.
constexpr size_t kBlock = 32;

// Counts scores in narrow bins.
class Histogram {
 public:
  void Add(float score) {
    // Lower scores add next to nothing to the sum of the probabilities.
    if (score > -kFar) ++counts_[BinOf(score)];
  }

  void Add(const Histogram& other) {
    for (size_t bin = 0; bin < kBins; ++bin) counts_[bin] += other.counts_[bin];
  }

  // Returns the sum of the scores' probabilities if β is `share`.
  double ExpectedLinks(double share) const {
    double sum = 0;
    for (size_t bin = 0; bin < kBins; ++bin) {
      if (counts_[bin] > 0)
        sum += counts_[bin] * LinkProbability((bin + 0.5) / kPerUnit - kFar, share);
    }
    return sum;
  }

 private:
  static constexpr int kFar = 8;
  static constexpr int kPerUnit = 32;
  static constexpr size_t kBins = size_t{2} * kFar * kPerUnit;

  static int BinOf(float score) { return std::min<float>((score + kFar) * kPerUnit, kBins - 1); }

  std::array<uint64_t, kBins> counts_{};
};

// Counts the scores from each source to every other node.
Histogram ScoresFrom(const std::vector<NodeId>& sources, const Parameters& parameters,
                     int threads) {
  const Kernel kernel = parameters.ServingKernel();
  MatrixXf of_sources(parameters.coupling.rows(), sources.size());
  kernel.Features(parameters.positions(Eigen::all, sources), of_sources);
  const MatrixXf queries = Product(parameters.coupling, of_sources).transpose();

  const Chunks chunks(parameters.positions.cols());
  std::vector<Histogram> parts(chunks.count());
  chunks.InParallel(threads, [&](size_t chunk, size_t begin, size_t count) {
    MatrixXf features(queries.cols(), count);
    kernel.Features(parameters.positions.middleCols(begin, count), features);
    for (size_t first = 0; first < count; first += kBlock) {
      const size_t size = std::min(kBlock, count - first);
      const MatrixXf scores = Product(queries, features.middleCols(first, size));
      for (size_t j = 0; j < size; ++j) {
        for (size_t i = 0; i < sources.size(); ++i) {
          if (sources[i] != begin + first + j) parts[chunk].Add(parameters.bias + scores(i, j));
        }
      }
    }
  });
  Histogram all;
  for (const Histogram& part : parts) all.Add(part);
  return all;
}

}  // namespace

std::optional<double> CalibratedShare(const Graph& graph, const Parameters& parameters,
                                      int threads) {
  std::vector<NodeId> sources(std::min(kMostSources, graph.node_count()));
  double links = 0;
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i] = i * graph.node_count() / sources.size();
    links += graph.OutDegree(sources[i]);
  }
  if (links == 0) return std::nullopt;

  const Histogram scores = ScoresFrom(sources, parameters, threads);
  // The sum rises with β, so bisection finds it.
  double low = 1e-12;
  double high = 1e6;
  while (high > 1.001 * low) {
    const double middle = std::sqrt(low * high);
    (scores.ExpectedLinks(middle) < links ? low : high) = middle;
  }
  return low;
}

}  // namespace linkrec::orfp
