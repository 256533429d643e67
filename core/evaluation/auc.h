#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/progress.h"
#include "core/evaluation/splits.h"

namespace linkrec {

// Returns the chance that a link scores above a non-link, counting a tie as one half. Neither list
// of scores may be empty.
double Auc(const std::vector<double>& links, std::vector<double> non_links);

// The pairs on which scorers are compared: up to 20,000 hidden links, and as many random pairs that
// are not linked in the whole graph, but at least 2,000. It owns the pairs and is immutable.
class AucTest {
 public:
  AucTest(const Graph& whole, const std::vector<NodePair>& hidden, uint64_t seed);

  // Whether there are both links and non-links, which Run needs.
  bool possible() const { return !links_.empty() && !non_links_.empty(); }

  // Returns the AUC of `score`, which is called from several threads.
  absl::StatusOr<double> Run(absl::FunctionRef<double(NodeId, NodeId)> score, int threads = 0,
                             const Progress& progress = {}) const;

 private:
  std::vector<NodePair> links_;
  std::vector<NodePair> non_links_;
};

}  // namespace linkrec
