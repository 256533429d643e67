#include "core/scorers/ranker/trend_index.h"

#include "gmock/gmock.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

using Terms = TrendIndex::Terms;

std::vector<NodeId> NaiveTop(const Graph& graph, const std::vector<Terms>& terms, Terms weights,
                             size_t count) {
  std::vector<NodeId> nodes;
  graph.ForEachByPopularity([&](NodeId node) {
    nodes.push_back(node);
    return true;
  });
  std::ranges::stable_sort(nodes, std::greater(), [&](NodeId node) {
    return double{terms[node].older} * weights.older + double{terms[node].newer} * weights.newer;
  });
  nodes.resize(std::min(count, nodes.size()));
  return nodes;
}

TEST(TrendIndex, AgreesWithSortingAllNodesAndLooksAtFewOfThem) {
  std::mt19937 random(5);
  const auto uniform = [&] { return std::uniform_real_distribution<float>()(random); };
  Graph graph;
  std::vector<Terms> terms;
  TrendIndex index;
  size_t lookups = 0;
  const auto terms_of = [&](NodeId node) {
    ++lookups;
    return terms[node];
  };
  for (int round = 1; round <= 30; ++round) {
    Batch batch;
    while (graph.node_count() + batch.names.size() < 1U * round * round * round)
      batch.Add(std::to_string(random()), std::to_string(random()));
    graph.Apply(std::move(batch));
    terms.resize(graph.node_count());
    std::vector<NodeId> changed(terms.size() / 10 + 1);
    for (NodeId& node : changed) {
      node = random() % terms.size();
      // Whole numbers make ties.
      terms[node] = {random() % 2 == 0 ? 0 : 1 / (uniform() + 0.01F),
                     std::floor(1 / (uniform() + 0.01F))};
    }
    graph.Apply({RuleEdit{RuleKind::kHidden, std::string(graph.Name(changed[0]))}});
    index.Update(graph, changed, terms_of);
    const Terms weights{uniform(), uniform()};
    lookups = 0;
    EXPECT_EQ(index.Top(graph, weights, 20, terms_of), NaiveTop(graph, terms, weights, 20));
  }
  EXPECT_LT(lookups, graph.node_count() / 10);
}

}  // namespace
}  // namespace linkrec
