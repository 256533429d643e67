#pragma once

#include <optional>

#include "core/graph/graph.h"
#include "core/scorers/orfp/model.h"

namespace linkrec::orfp {

// Returns the β with which the model's probabilities add up to the number of links. Both are summed
// over all pairs of up to 1,024 evenly spaced sources. Returns nothing if those have no link. The
// parameters need a position for each node of the graph, in the order of their numbers.
std::optional<double> CalibratedShare(const Graph& graph, const Parameters& parameters,
                                      int threads);

}  // namespace linkrec::orfp
