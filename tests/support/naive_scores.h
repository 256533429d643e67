// The naive twin of the closed-form scorers: the formulas as docs/scorers.md prints them.

#pragma once

#include <string>

#include "core/scorers/scorer_table.h"
#include "tests/support/naive_graph.h"

namespace linkrec {

double NaiveScore(const NaiveGraph& graph, Scorer scorer, const std::string& source,
                  const std::string& target);

}  // namespace linkrec
