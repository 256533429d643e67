#pragma once

#include "core/graph/graph.h"
#include "core/scorers/formulas/formulas.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// Returns the strength of one pair of distinct nodes. Unless a budget cuts either, it equals to the
// last bit the strength that a TwoHopWalk leads to. Either node may be kNoNode, which stands for a
// node without links.
double PairStrength(const Graph& graph, const Formula& formula, NodeId source, NodeId target,
                    WorkBudget& budget);

}  // namespace linkrec
