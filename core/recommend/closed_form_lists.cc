#include "core/recommend/closed_form_lists.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/container/inlined_vector.h"
#include "core/math/simd.h"
#include "core/recommend/popular.h"
#include "core/recommend/top_list.h"
#include "core/scorers/formulas/formulas.h"
#include "core/scorers/formulas/pair_strength.h"

namespace linkrec {
namespace {

constexpr double kLeastValue = std::numeric_limits<double>::min();

Estimate EstimateOf(const Graph& graph, const Formula& formula, NodeId target, double strength,
                    bool cut) {
  return {.score = ScoreOf(formula, strength),
          .model_probability = ModelProbability(graph, formula, target, strength),
          .cut = cut};
}

// Returns a positive floor that at least `count` of the values reach, if that many are positive,
// and that few others reach. The values are divided into groups, whose maxima can be found without
// branches, and the floor is the count-th highest maximum.
LINKREC_VECTORISED double FloorOfHighest(std::span<const double> values, size_t count) {
  constexpr size_t kWidth = 4;
  using Doubles =
      double __attribute__((vector_size(kWidth * sizeof(double)), aligned(8), may_alias));
  absl::InlinedVector<double, 32> maxima((2 * count + kWidth) / kWidth * kWidth);
  if (values.size() <= maxima.size()) return kLeastValue;
  for (size_t first = 0; first + maxima.size() <= values.size(); first += maxima.size()) {
    for (size_t i = 0; i < maxima.size(); i += kWidth) {
      Doubles& maximum = *reinterpret_cast<Doubles*>(&maxima[i]);
      const Doubles value = *reinterpret_cast<const Doubles*>(&values[first + i]);
      maximum = maximum > value ? maximum : value;
    }
  }
  std::ranges::nth_element(maxima, maxima.begin() + count - 1, std::greater());
  return std::max(maxima[count - 1], kLeastValue);
}

// Calls visit(index) for the values that reach the floor, without a branch for each value.
template <typename Visit>
void ForEachReaching(std::span<const double> values, double floor, Visit visit) {
  std::array<uint32_t, 256> reaching;
  for (size_t first = 0; first < values.size(); first += reaching.size()) {
    const size_t end = std::min(first + reaching.size(), values.size());
    size_t count = 0;
    for (size_t i = first; i < end; ++i) {
      reaching[count] = i;
      count += values[i] >= floor ? 1 : 0;
    }
    for (size_t i = 0; i < count; ++i) visit(reaching[i]);
  }
}

std::vector<Ranked> Strongest(const Graph& graph, const Formula& formula, NodeId source,
                              const CandidateFilter& filter, size_t length, TwoHopWalk& walk) {
  const std::span<const NodeId> nodes = walk.nodes();
  const std::span<double> values = walk.sums();
  if (formula.normalise != nullptr) {
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = Strength(graph, formula, source, nodes[i], values[i]);
    }
  }
  // The filter usually refuses few nodes, so the first attempt looks only at the highest values.
  for (double floor = FloorOfHighest(values, length);; floor = kLeastValue) {
    TopList top(graph, filter, length);
    const double least = std::max(floor * (1 - kRoundingMargin), kLeastValue);
    ForEachReaching(values, least, [&](size_t i) { top.Offer(nodes[i], Rounded(values[i])); });
    std::vector<Ranked> best = std::move(top).Take();
    if (floor == kLeastValue || (best.size() == length && best.back().strength >= Rounded(floor))) {
      return best;
    }
  }
}

}  // namespace

std::vector<Suggestion> ClosedFormList(const Graph& graph, Scorer scorer, NodeId source,
                                       const CandidateFilter& filter, size_t length,
                                       TwoHopWalk& walk, WorkBudget budget) {
  const Formula& formula = *RowOf(scorer).formula;
  walk.Run(graph, formula, source, budget);
  std::vector<Suggestion> list;
  list.reserve(length);
  for (const auto& [node, strength] : Strongest(graph, formula, source, filter, length, walk)) {
    list.push_back(
        {node, EstimateOf(graph, formula, node, strength, budget.cut), Origin::kNetwork});
  }
  if (list.size() == length) return list;

  // The list is short, so it holds every allowed node that has evidence.
  std::vector<NodeId> listed = NodesOf(list);
  std::ranges::sort(listed);
  ForEachPopular(graph, filter, budget, [&](NodeId node) {
    if (!std::ranges::binary_search(listed, node)) {
      const double strength = Strength(graph, formula, source, node, 0);
      list.push_back(
          {node, EstimateOf(graph, formula, node, strength, budget.cut), Origin::kPopular});
    }
    return list.size() < length;
  });
  return list;
}

Estimate ClosedFormEstimate(const Graph& graph, Scorer scorer, NodeId source, NodeId target,
                            WorkBudget budget) {
  const Formula& formula = *RowOf(scorer).formula;
  const double strength = PairStrength(graph, formula, source, target, budget);
  return EstimateOf(graph, formula, target, strength, budget.cut);
}

}  // namespace linkrec
