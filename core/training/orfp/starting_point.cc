#include "core/training/orfp/starting_point.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <vector>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/graph/ties.h"
#include "core/math/matrix_product.h"
#include "core/math/simd.h"

namespace linkrec::orfp {
namespace {

using Eigen::MatrixXd;
using Eigen::MatrixXf;

constexpr int kSpareVectors = 8;
// The eigenvalues are shifted by this, so that the large negative ones of nearly bipartite parts do
// not dominate.
constexpr float kShift = 0.5F;

// Finds the top eigenvectors by subspace iteration. Each vector is a row, so that a node's
// coordinates are contiguous.
class Subspace {
 public:
  Subspace(const Graph& graph, const Settings& settings, int size)
      : chunks_(graph.node_count()),
        threads_(settings.threads),
        ties_(chunks_.count()),
        ends_(graph.node_count()),
        scales_(graph.node_count()),
        vectors_(size, graph.node_count()),
        product_(size, graph.node_count()) {
    chunks_.InParallel(threads_, [&](size_t chunk, NodeId begin, size_t count) {
      TieScanner scanner;
      Random random{settings.seed, chunk};
      for (NodeId node = begin; node < begin + count; ++node) {
        const size_t before = ties_[chunk].size();
        scanner.ForEach(graph, node, [&](NodeId tie, bool, bool) { ties_[chunk].push_back(tie); });
        ends_[node] = ties_[chunk].size();
        scales_[node] = ends_[node] - before;
        for (float& value : vectors_.col(node)) value = random.Uniform() - 0.5;
      }
    });
    scales_ = (scales_ + scales_.mean()).rsqrt();
  }

  // Multiplies the vectors by the matrix, and makes them orthonormal again. A direction that has
  // vanished, as in a graph with fewer nodes than vectors, becomes zero.
  void Iterate() {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(MultiplyAndProjectOn(product_));
    const Eigen::ArrayXd squares = solver.eigenvalues();
    const Eigen::VectorXd inverse =
        (squares > 1e-6 * squares.maxCoeff()).select(squares.rsqrt(), 0);
    const MatrixXf whitening =
        (inverse.asDiagonal() * solver.eigenvectors().transpose()).cast<float>();
    chunks_.InParallel(threads_, [&](size_t, NodeId begin, size_t count) {
      Multiply(whitening, product_.middleCols(begin, count), vectors_.middleCols(begin, count));
    });
  }

  // Returns the best approximations of the top eigenvectors that the subspace holds.
  MatrixXf TopEigenvectors(int count) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(MultiplyAndProjectOn(vectors_));
    const MatrixXf top = solver.eigenvectors().rightCols(count).transpose().cast<float>();
    return top * vectors_;
  }

 private:
  LINKREC_VECTORISED void MultiplyChunk(size_t chunk, NodeId begin, size_t count) {
    constexpr size_t kAhead = 16;
    const std::vector<NodeId>& ties = ties_[chunk];
    const size_t rows = vectors_.rows();
    product_.middleCols(begin, count) = kShift * vectors_.middleCols(begin, count);
    size_t at = 0;
    for (NodeId node = begin; node < begin + count; ++node) {
      for (; at < ends_[node]; ++at) {
        if (at + kAhead < ties.size()) {
          Prefetch(&vectors_(0, ties[at + kAhead]), rows);
          Prefetch(&scales_[ties[at + kAhead]], 1);
        }
        AddScaled(&product_(0, node), scales_[node] * scales_[ties[at]], &vectors_(0, ties[at]),
                  rows);
      }
    }
  }

  // Sets product_, and returns product_ · basisᵀ.
  MatrixXd MultiplyAndProjectOn(const MatrixXf& basis) {
    std::vector<MatrixXf> parts(chunks_.count());
    chunks_.InParallel(threads_, [&](size_t chunk, NodeId begin, size_t count) {
      MultiplyChunk(chunk, begin, count);
      parts[chunk] =
          ProductTransposed(product_.middleCols(begin, count), basis.middleCols(begin, count));
    });
    MatrixXd total = MatrixXd::Zero(basis.rows(), basis.rows());
    for (const MatrixXf& part : parts) total += part.cast<double>();
    return total;
  }

  Chunks chunks_;
  int threads_;
  // For each chunk, this holds the neighbours of its nodes, one node after another.
  std::vector<std::vector<NodeId>> ties_;
  // For each node, this holds the index in ties_ at which its neighbours end.
  std::vector<size_t> ends_;
  Eigen::ArrayXf scales_;  // D^−½
  MatrixXf vectors_;
  MatrixXf product_;
};

// Centres each row, and scales all to the root mean square `wanted` unless they are constant.
void Standardise(Eigen::Ref<MatrixXf> rows, double wanted) {
  const Eigen::VectorXf mean = rows.cast<double>().rowwise().mean().cast<float>();
  rows.colwise() -= mean;
  const double spread = std::sqrt(rows.cast<double>().squaredNorm() / rows.size());
  rows *= spread > 1e-5 ? wanted / spread : 0;
}

}  // namespace

absl::StatusOr<MatrixXf> StartingPoint(const Graph& graph, const Settings& settings,
                                       const Progress& progress) {
  const Recipe& recipe = RecipeFor(settings);
  MatrixXf positions(settings.dimension, graph.node_count());
  const int degree_rows = graph.undirected() || settings.dimension == 1 ? 1 : 2;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (degree_rows == 2) positions(1, node) = std::log1p(graph.InDegree(node));
    const bool both = degree_rows == 1 && !graph.undirected();
    positions(0, node) = std::log1p(graph.OutDegree(node) + (both ? graph.InDegree(node) : 0));
  }
  for (int row = 0; row < degree_rows; ++row)
    Standardise(positions.middleRows(row, 1), recipe.start_spread);

  const int spectral_rows = settings.dimension - degree_rows;
  if (spectral_rows == 0) return positions;
  Subspace subspace(
      graph, settings,
      (spectral_rows + kSpareVectors + kVectorWidth - 1) / kVectorWidth * kVectorWidth);
  for (int iteration = 0; iteration < recipe.start_iterations; ++iteration) {
    LINKREC_RETURN_IF_ERROR(progress.Report(1.0 * iteration / recipe.start_iterations));
    subspace.Iterate();
  }
  auto spectral = positions.bottomRows(spectral_rows);
  spectral = subspace.TopEigenvectors(spectral_rows);
  for (auto node : spectral.colwise()) node /= std::max(node.norm(), 1e-12F);
  Standardise(spectral, recipe.start_spread);
  return positions;
}

}  // namespace linkrec::orfp
