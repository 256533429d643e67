#pragma once

#include "core/base/scorer.h"
#include "core/graph/graph.h"
#include "core/scorers/formulas/work_budget.h"

namespace linkrec {

// The strength of one pair of distinct nodes under a closed-form scorer, equal to the last bit to
// what TwoHopWalk leads to unless a budget cuts either. Either node may be kNoNode.
double PairStrength(const Graph& graph, Scorer scorer, NodeId source, NodeId target,
                    WorkBudget& budget);

}  // namespace linkrec
