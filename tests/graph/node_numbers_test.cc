#include "core/graph/erased_ids.h"
#include "gmock/gmock.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

void Delete(NaiveGraph& naive, const std::string& node) {
  for (const std::string& other : NaiveGraph::Names(naive.Out(node)))
    naive.Apply({{node, other, LinkEdit::kRemoval}});
  for (const std::string& other : NaiveGraph::Names(naive.In(node)))
    naive.Apply({{other, node, LinkEdit::kRemoval}});
  naive.nodes.erase(node);
}

TEST(NodeNumbers, AGraphUnderChurnAgreesWithTheNaiveTwinAndStaysAsSmallAsItsPeak) {
  for (const bool undirected : {false, true}) {
    std::mt19937 random(3);
    Graph graph(undirected);
    NaiveGraph naive{.undirected = undirected};
    size_t peak = 0;
    for (int round = 0; round < 60 && !testing::Test::HasFailure(); ++round) {
      const Graph before = graph;
      const NaiveGraph naive_before = naive;
      const std::vector<NamedEdit> edits = RandomEdits(random, 400, 3000, 0.1);
      EXPECT_EQ(graph.Apply(BatchOf(edits)), naive.Apply(edits));
      for (const std::string& name : naive.nodes) {
        EXPECT_EQ(graph.names().ArrivedBefore(graph.Find(name), before.names().arrival_count()),
                  naive_before.nodes.contains(name));
      }
      peak = std::max(peak, naive.nodes.size());
      std::vector<std::string> leavers;
      // Now and then nearly all leave, so that whole pages come free.
      std::ranges::sample(naive.nodes, std::back_inserter(leavers),
                          round % 20 == 19 ? naive.nodes.size() - 3 : 100, random);
      for (const std::string& node : leavers) Delete(naive, node);
      graph.DeleteNodes(leavers);
      ExpectSameGraph(graph, naive);
      ExpectSameGraph(before, naive_before);
    }
    EXPECT_EQ(graph.node_count(), peak);
    EXPECT_GT(graph.names().reuse_count(), peak);
  }
}

TEST(NodeNumbers, TheLowestFreeOneIsTakenAndItsArrivalTellsTheNodesApart) {
  Graph graph = GraphOf({{"a", "b"}, {"c", "d"}});
  const uint64_t then = graph.names().arrival_count();
  graph.DeleteNodes({"d", "b"});
  graph.DeleteNodes({"a"}, Graph::AllAreNeeded);
  graph.Apply(BatchOf({{"x", "y"}, {"z", "c"}}));
  EXPECT_THAT((std::vector{graph.Find("x"), graph.Find("y"), graph.Find("z")}),
              testing::ElementsAre(1, 3, 4));
  for (NodeId node = 0; node < 6; ++node)
    EXPECT_EQ(graph.names().ArrivedBefore(node, then), node == graph.Find("c"));
  EXPECT_EQ(graph.names().Arrival(graph.Find("z")), 6);

  EXPECT_TRUE(graph.HasExpired(0, 0));
  EXPECT_EQ(graph.RemoveExpired({0, 1, 99}, 0), 1);
  graph.Apply(BatchOf({{"w", "c"}}));
  EXPECT_EQ(graph.Find("w"), 0);
}

TEST(ErasedIds, AgreeWithTheNaiveTwin) {
  constexpr Time kDay = 86'400;
  std::mt19937_64 random(4);
  // These fall into a few buckets, so that those have many entries.
  std::vector<uint64_t> hashes(300);
  for (uint64_t& hash : hashes) hash = random() >> 12;
  ErasedIds ids;
  std::map<uint64_t, Time> naive;
  for (Time now = 0; now < 100 * kDay; now += kDay / 50) {
    const uint64_t hash = hashes[random() % hashes.size()];
    EXPECT_EQ(ids.Contains(hash, now), naive.contains(hash) && now < naive[hash]);
    if (random() % 4 == 0) {
      ids.Remove(hash);
      naive.erase(hash);
    } else {
      ids.Add(hash, now + 3 * kDay);
      naive[hash] = (now + 4 * kDay - 1) / kDay * kDay;
    }
    if (now % (10 * kDay) == 0) {
      for (size_t bucket = 0; bucket < ErasedIds::kBuckets; ++bucket) ids.RemoveEnded(bucket, now);
      std::erase_if(naive, [&](const auto& entry) { return entry.second <= now; });
    }
    ASSERT_EQ(ids.size(), naive.size());
  }
}

}  // namespace
}  // namespace linkrec
