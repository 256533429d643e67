#pragma once

#include "core/graph/graph.h"
#include "core/scorers/formulas/formulas.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// The strength of one pair of distinct nodes under a closed-form scorer, equal to the last bit to
// what TwoHopWalk leads to unless a budget cuts either. Either node may be kNoNode.
double PairStrength(const Graph& graph, const Formula& formula, NodeId source, NodeId target,
                    WorkBudget& budget);

}  // namespace linkrec
