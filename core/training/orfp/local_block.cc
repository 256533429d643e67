#include "core/training/orfp/local_block.h"

#include <lbfgs.h>

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/scorers/orfp/probit.h"

namespace linkrec::orfp {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr int kExpectRounds = 5;

}  // namespace

LocalBlock::LocalBlock(std::span<const Example> examples, const Eigen::MatrixXf& all_positions,
                       double gamma, bool undirected)
    : gamma_(gamma), undirected_(undirected), examples_(examples.begin(), examples.end()) {
  for (Example& example : examples_) {
    for (NodeId* end : {&example.source, &example.target}) {
      const size_t index = std::ranges::find(nodes_, *end) - nodes_.begin();
      if (index == nodes_.size()) nodes_.push_back(*end);
      *end = index;
    }
  }
  positions_ = all_positions(Eigen::all, nodes_).cast<double>();
}

MatrixXd LocalBlock::NodeKernel(const Eigen::Ref<const MatrixXd>& positions) const {
  MatrixXd kernel = MatrixXd::Identity(positions.cols(), positions.cols());
  for (Index a = 0; a < kernel.cols(); ++a) {
    for (Index b = 0; b < a; ++b) {
      kernel(a, b) = kernel(b, a) =
          std::exp(-gamma_ * (positions.col(a) - positions.col(b)).squaredNorm());
    }
  }
  return kernel;
}

MatrixXd LocalBlock::NoisyGram(const MatrixXd& node_kernel) const {
  MatrixXd gram(examples_.size(), examples_.size());
  for (Index p = 0; p < gram.cols(); ++p) {
    const Example& a = examples_[p];
    for (Index q = 0; q < gram.rows(); ++q) {
      const Example& b = examples_[q];
      gram(q, p) = node_kernel(b.source, a.source) * node_kernel(b.target, a.target);
      if (undirected_)
        gram(q, p) += node_kernel(b.target, a.source) * node_kernel(b.source, a.target);
    }
    gram(p, p) += 1 / a.weight;
  }
  return gram;
}

void LocalBlock::Expect() {
  const Eigen::LLT<MatrixXd> factor(NoisyGram(NodeKernel(positions_)));
  z_.setZero(examples_.size());
  for (int round = 0; round < kExpectRounds; ++round) {
    const VectorXd alpha = factor.solve(z_);
    for (Index p = 0; p < z_.size(); ++p) {
      const double x = z_[p] - alpha[p] / examples_[p].weight;  // Kα = ⟨z⟩ − Nα
      z_[p] = x + Residual(x, examples_[p].link);
    }
  }
}

double LocalBlock::Objective(const Eigen::Ref<const MatrixXd>& positions,
                             Eigen::Ref<MatrixXd> gradient) const {
  const MatrixXd kernel = NodeKernel(positions);
  const Eigen::LLT<MatrixXd> factor(NoisyGram(kernel));
  const VectorXd alpha = factor.solve(z_);
  // This is twice the gradient with respect to K.
  const MatrixXd by_gram =
      alpha * alpha.transpose() - factor.solve(MatrixXd::Identity(z_.size(), z_.size()));

  MatrixXd by_kernel = MatrixXd::Zero(kernel.rows(), kernel.cols());
  for (Index p = 0; p < z_.size(); ++p) {
    const Example& a = examples_[p];
    for (Index q = 0; q < z_.size(); ++q) {
      const auto add = [&](NodeId with_source, NodeId with_target) {
        by_kernel(with_source, a.source) += by_gram(q, p) * kernel(with_target, a.target);
        by_kernel(with_target, a.target) += by_gram(q, p) * kernel(with_source, a.source);
      };
      add(examples_[q].source, examples_[q].target);
      if (undirected_) add(examples_[q].target, examples_[q].source);
    }
  }
  // This matrix is symmetric.
  const MatrixXd pull = by_kernel.cwiseProduct(kernel);
  gradient = 2 * gamma_ * (positions * pull - positions * pull.colwise().sum().asDiagonal());
  return -factor.matrixLLT().diagonal().array().log().sum() - z_.dot(alpha) / 2;
}

void LocalBlock::Maximise(double l1, int iterations) {
  lbfgs_parameter_t options;
  lbfgs_parameter_init(&options);
  options.max_iterations = iterations;
  options.orthantwise_c = l1;
  // OWL-QN works with no other line search.
  options.linesearch = LBFGS_LINESEARCH_BACKTRACKING;
  const auto evaluate = [](void* self, const double* x, double* g, int /*size*/, double /*step*/) {
    const auto& block = *static_cast<const LocalBlock*>(self);
    const Index rows = block.positions_.rows();
    const Index columns = block.positions_.cols();
    Eigen::Map<MatrixXd> gradient(g, rows, columns);
    const double value = block.Objective(Eigen::Map<const MatrixXd>(x, rows, columns), gradient);
    gradient = -gradient;
    return -value;
  };
  // The optimiser's status is ignored, because it always leaves the best point that it accepted.
  MatrixXd moved = positions_;
  lbfgs(moved.size(), moved.data(), nullptr, evaluate, nullptr, this, &options);
  if (moved.allFinite()) positions_ = std::move(moved);
}

}  // namespace linkrec::orfp
