#pragma once

#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/scorer_table.h"

namespace linkrec {

struct PeerLists {
  std::vector<std::vector<double>> strengths;  // for each user the ten highest, descending
  double seconds = 0;
};

// Top ten by pi or resource-allocation with SuiteSparse:GraphBLAS, on one thread: for each batch of
// users, their rows times the weighted matrix, masked by whom they follow. Only the product and the
// choice of ten are timed; the weights, the rows and the masks are made beforehand. `sorted` lets
// it sort the rows of the product, as reading them through the standard interface does.
PeerLists GraphBlasLists(const Graph& graph, Scorer scorer, std::span<const NodeId> users,
                         size_t batch_size, bool sorted);

}  // namespace linkrec
