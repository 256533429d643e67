#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "core/training/orfp/zero_links.h"

namespace linkrec::orfp {

// A few examples with a Gaussian process of their own, and their own copy of their nodes'
// positions. K is the Gram matrix of the examples, exp(−γ‖[Uᵢ,Uⱼ] − [Uᵢ′,Uⱼ′]‖²), plus the same
// with one pair swapped if the graph is undirected. N is diagonal and holds 1 / weight.
class LocalBlock {
 public:
  LocalBlock(std::span<const Example> examples, const Eigen::MatrixXf& all_positions, double gamma,
             bool undirected);

  const std::vector<NodeId>& nodes() const { return nodes_; }
  // Returns a matrix with a column for each of nodes().
  const Eigen::MatrixXd& positions() const { return positions_; }

  // Runs the E-step, which alternates ⟨x⟩ = K(K+N)⁻¹⟨z⟩ and the truncated normal's mean for ⟨z⟩.
  void Expect();

  // Runs the M-step, which is a few iterations of OWL-QN on Objective − l1·‖positions‖₁.
  void Maximise(double l1, int iterations);

  // Returns −½ ln|K+N| − ½ ⟨z⟩ᵀ(K+N)⁻¹⟨z⟩ and writes its gradient. That gradient equals the
  // expected log-probability's at the E-step's fixed point, but needs no inverse of the nearly
  // singular K.
  double Objective(const Eigen::Ref<const Eigen::MatrixXd>& positions,
                   Eigen::Ref<Eigen::MatrixXd> gradient) const;

 private:
  Eigen::MatrixXd NodeKernel(const Eigen::Ref<const Eigen::MatrixXd>& positions) const;
  Eigen::MatrixXd NoisyGram(const Eigen::MatrixXd& node_kernel) const;

  double gamma_;
  bool undirected_;
  std::vector<NodeId> nodes_;
  // Their sources and targets are indexes into nodes_.
  std::vector<Example> examples_;
  Eigen::MatrixXd positions_;
  Eigen::VectorXd z_;
};

}  // namespace linkrec::orfp
