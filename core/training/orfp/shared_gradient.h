#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/parallel.h"
#include "core/scorers/orfp/kernel.h"
#include "core/training/orfp/zero_links.h"

namespace linkrec::orfp {

// The gradient of the log-likelihood Σ weight · ln Φ(±x) of a batch of examples.
//
// An example costs three operations on vectors of length m: x, and its residual e times each end's
// features, added to the other end's sum. All matrix products are then done once a node. A chunk of
// sources adds to its own sums, and passes e on to whichever thread owns the target, so there are
// no locks and the result does not depend on the number of threads.
class SharedGradient {
 public:
  // A function that appends the examples whose sources are in that chunk. It is called in parallel.
  using Examples = absl::FunctionRef<void(size_t chunk, std::vector<Example>& out)>;

  // The kernel must outlive this. For an undirected graph the coupling is symmetric.
  SharedGradient(const Kernel& kernel, size_t nodes, bool undirected, int threads);

  const Chunks& chunks() const { return chunks_; }
  // Returns the number of threads that are worth starting for this graph.
  int threads() const { return threads_; }

  void Compute(const Eigen::MatrixXf& positions, const Eigen::MatrixXf& coupling, float bias,
               Examples examples);

  // These return the gradients that the latest Compute found.
  const Eigen::MatrixXf& by_coupling() const { return by_coupling_; }
  float by_bias() const { return by_bias_; }
  // Returns the gradient with respect to the positions of one chunk's nodes. The arguments must be
  // those of the latest Compute. Unlike Compute, it may be called from several threads.
  Eigen::MatrixXf ByPositions(size_t chunk, const Eigen::MatrixXf& positions,
                              const Eigen::MatrixXf& coupling) const;

 private:
  static constexpr size_t kOwners = 32;

  struct Passed {
    NodeId source;
    NodeId target;
    float residual;
  };

  struct ChunkResult {
    std::array<std::vector<Passed>, kOwners> passed;
    Eigen::MatrixXf by_coupling;
    double by_bias = 0;
  };

  void AddToSources(size_t chunk, const Eigen::MatrixXf& coupling, float bias, Examples examples);
  void AddToTargets(size_t owner);

  const Kernel& kernel_;
  Chunks chunks_;
  bool undirected_;
  int threads_;

  Eigen::MatrixXf features_;
  // For each node, this holds Σ e·k(target) over the examples whose source it is.
  Eigen::MatrixXf as_source_;
  // This holds Σ e·k(source) likewise. In an undirected graph those terms go to as_source_.
  Eigen::MatrixXf as_target_;
  std::vector<ChunkResult> results_;
  Eigen::MatrixXf by_coupling_;
  float by_bias_ = 0;
};

}  // namespace linkrec::orfp
