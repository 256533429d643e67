#include "core/scorers/formulas/first_hop.h"

#include <algorithm>
#include <tuple>

#include "core/graph/ties.h"

namespace linkrec {

std::span<const Middle> FirstHop::Plan(const Graph& graph, NodeId source, Ways ways,
                                       WorkBudget& budget) {
  List(graph, source, ways, budget);
  const auto steps_for = [&](uint32_t length) {
    budget.cut |= length > budget.longest_list;
    return length > budget.longest_list ? 0 : length;
  };
  steps_ = 0;
  for (Middle& middle : middles_) {
    middle.out_steps = steps_for(graph.OutDegree(middle.node));
    graph.Out(middle.node).Prefetch(std::clamp(middle.out_steps, 32U, 128U));
    if (ways == kBothWays && !graph.undirected()) {
      middle.in_steps = steps_for(graph.InDegree(middle.node));
      graph.In(middle.node).Prefetch();
    }
    steps_ += size_t{middle.out_steps} + middle.in_steps;
  }
  budget.cut |= steps_ > budget.steps;
  if (steps_ > budget.steps) Trim(budget.steps);
  return middles_;
}

std::span<const Middle> FirstHop::List(const Graph& graph, NodeId source, Ways ways,
                                       WorkBudget& budget) {
  const bool with_followers = ways == kBothWays && !graph.undirected();
  const bool all_followed = graph.OutDegree(source) <= budget.middles;
  const bool all_followers = !with_followers || graph.InDegree(source) <= budget.middles;
  sampled_ = !all_followed || !all_followers;
  budget.cut |= sampled_;

  middles_.clear();
  const std::span<const NodeId> followed = graph.Out(source).Sample(budget.middles, followed_);
  if (!with_followers) {
    for (const NodeId node : followed) middles_.push_back({node, true, graph.undirected()});
    return middles_;
  }
  ForEachTie(followed, graph.In(source).Sample(budget.middles, followers_),
             [&](NodeId node, bool out, bool in) {
               middles_.push_back({node, out || (!all_followed && graph.HasLink(source, node)),
                                   in || (!all_followers && graph.In(source).Contains(node))});
             });
  return middles_;
}

void FirstHop::Trim(size_t most_steps) {
  const auto cost = [](const Middle& middle) { return size_t{middle.out_steps} + middle.in_steps; };
  std::ranges::sort(middles_, {}, [&](const Middle& middle) {
    return std::tuple(!middle.followed, cost(middle), middle.node);
  });
  steps_ = 0;
  for (Middle& middle : middles_) {
    if (steps_ + cost(middle) > most_steps) middle.out_steps = middle.in_steps = 0;
    steps_ += cost(middle);
  }
  std::ranges::sort(middles_, {}, &Middle::node);
}

}  // namespace linkrec
