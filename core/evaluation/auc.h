#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/evaluation/splits.h"

namespace linkrec {

// The chance that a link scores above a non-link, with ties as halves. Neither list is empty.
double Auc(const std::vector<double>& links, std::vector<double> non_links);

// The pairs on which scorers are compared: up to 20,000 hidden links, and as many uniform pairs
// that are no link of the whole graph, but at least 2,000.
class AucTest {
 public:
  AucTest(const Graph& whole, const std::vector<NodePair>& hidden, uint64_t seed);

  // Whether it has both kinds of pair.
  bool possible() const { return !links_.empty() && !non_links_.empty(); }

  // `score` is called from several threads.
  absl::StatusOr<double> Run(absl::FunctionRef<double(NodeId, NodeId)> score, int threads = 0,
                             const Progress& progress = {}) const;

 private:
  std::vector<NodePair> links_;
  std::vector<NodePair> non_links_;
};

}  // namespace linkrec
