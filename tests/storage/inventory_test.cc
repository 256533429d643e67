#include "core/storage/inventory.h"

#include <set>

#include "gtest/gtest.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

uint64_t SumOf(const Catalog& catalog) {
  Inventory inventory;
  inventory.ChangeGraphs({}, catalog);
  return inventory.checksum().graphs;
}

Catalog CatalogOf(const Graph& graph) { return {1, {{"g", {1, std::make_shared<Graph>(graph)}}}}; }

TEST(InventoryTest, AddingUpTheChangesGivesTheSumOfTheWhole) {
  std::mt19937 random(12);
  const auto any_node = [&] { return "n" + std::to_string(random() % 40); };
  Inventory inventory;
  Catalog before;
  for (int step = 0; step < 300; ++step) {
    Catalog after = before;
    const std::string name = random() % 2 == 0 ? "directed" : "undirected";
    CatalogEntry& entry = after.graphs[name];
    if (entry.graph == nullptr)
      entry = {before.revision + 1, std::make_shared<Graph>(name == "undirected")};
    auto graph = std::make_shared<Graph>(*entry.graph);
    graph->Apply(BatchOf(RandomEdits(random, random() % 800, 3000, 0.3)));
    graph->Apply(std::vector<RuleEdit>{
        {kPairRules[random() % kPairRules.size()], "ruler", any_node(), step, random() % 4 == 0},
        {RuleKind::kHidden, any_node(), "", kNoTime, random() % 2 == 0}});
    if (step % 7 == 0) graph->DeleteNodes({any_node()});
    entry.graph = graph;
    if (step % 100 == 99) after.graphs.erase(name);
    ++after.revision;

    inventory.ChangeGraphs(before, after);
    ASSERT_EQ(inventory.checksum().graphs, SumOf(after)) << "step " << step;
    before = after;
  }
}

TEST(InventoryTest, GraphsWithTheSameCountsHaveDifferentSums) {
  const Graph plain = GraphOf({{"a", "b", 5}, {"b", "c"}});
  Graph hiding = plain;
  hiding.Apply(std::vector<RuleEdit>{{RuleKind::kHidden, "a"}});
  std::set<uint64_t> sums;
  for (const Graph& graph :
       {plain, hiding, GraphOf({{"a", "b", 6}, {"b", "c"}}), GraphOf({{"a", "b", 5}, {"a", "c"}}),
        GraphOf({{"a", "b", 5}, {"b", "d"}})}) {
    EXPECT_TRUE(sums.insert(SumOf(CatalogOf(graph))).second);
  }
}

}  // namespace
}  // namespace linkrec
