#include "core/graph/graph.h"

#include "gtest/gtest.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

constexpr Time kRemove = LinkEdit::kRemoval;

class GraphTest : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Undirected, GraphTest, testing::Bool());

TEST_P(GraphTest, EveryRevisionAgreesWithTheNaiveTwinAndStaysAsItWas) {
  std::mt19937 random(7);
  std::vector<std::pair<Graph, NaiveGraph>> revisions;
  Graph graph(GetParam());
  NaiveGraph expected{.undirected = GetParam()};
  for (const int count : {0, 1, 1, 5, 40, 1, 300, 8000, 2, 1, 60, 3000, 1, 9}) {
    const auto edits = RandomEdits(random, count, 10 + 2 * count + expected.nodes.size(), 0.3);
    EXPECT_EQ(graph.Apply(BatchOf(edits)), expected.Apply(edits));
    revisions.emplace_back(graph, expected);
  }
  ASSERT_GT(graph.InDegree(graph.Find("n0")), NeighborList::kMaxRun);
  for (const auto& [then, expected_then] : revisions) ExpectSameGraph(then, expected_then);
}

TEST_P(GraphTest, AFirstImportAgreesWithTheNaiveTwinAndSoDoesOneIntoAnEmptiedGraph) {
  std::mt19937 random(6);
  Graph graph(GetParam());
  NaiveGraph expected{.undirected = GetParam()};
  for (int round = 0; round < 2; ++round) {
    std::vector<NamedEdit> edits = RandomEdits(random, 3000, 200, 0);
    EXPECT_EQ(graph.Apply(BatchOf(edits)), expected.Apply(edits));
    ASSERT_GT(graph.link_count(), graph.node_count());
    ExpectSameGraph(graph, expected);
    for (NamedEdit& edit : edits) edit.time = LinkEdit::kRemoval;
    EXPECT_EQ(graph.Apply(BatchOf(edits)), expected.Apply(edits));
    ASSERT_EQ(graph.link_count(), 0);
  }
}

TEST_P(GraphTest, ManySmallBatchesOnFewNodes) {
  std::mt19937 random(8);
  Graph graph(GetParam());
  NaiveGraph expected{.undirected = GetParam()};
  for (int round = 0; round < 400 && !HasFailure(); ++round) {
    const auto edits = RandomEdits(random, 1 + round % 7, 2 + round / 4, 0.45);
    EXPECT_EQ(graph.Apply(BatchOf(edits)), expected.Apply(edits));
    ExpectSameGraph(graph, expected);
  }
}

TEST_P(GraphTest, ListsEachLinkOnce) {
  const Graph graph = GraphOf({{"a", "b", 1}, {"c", "a"}, {"b", "a", 2}}, GetParam());
  std::string seen;
  EXPECT_TRUE(graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
    seen.append(graph.Name(source)).append(graph.Name(target));
    seen += time == kNoTime ? "- " : std::to_string(time) + " ";
    return true;
  }));
  EXPECT_EQ(seen, GetParam() ? "ab1 ac- " : "ab1 ba2 ca- ");
}

TEST(Graph, EditsOfOneLinkApplyInOrder) {
  Graph graph = GraphOf({{"a", "b", 10}, {"a", "b", 20}});
  EXPECT_EQ(graph.Out(0).Find(1), 10);
  EXPECT_EQ(graph.Apply(BatchOf({{"a", "b", kRemove}, {"a", "b", 30}, {"a", "b", 40}})),
            (EditCounts{.added = 1, .removed = 1, .unchanged = 1}));
  EXPECT_EQ(graph.Out(0).Find(1), 30);
}

TEST(Graph, RemovingCreatesNoNodesAndKeepsTheOldOnes) {
  const Graph graph = GraphOf({{"a", "b"}, {"a", "b", kRemove}, {"x", "y", kRemove}});
  EXPECT_EQ(graph.node_count(), 2);
  EXPECT_EQ(graph.link_count(), 0);
  EXPECT_EQ(graph.Find("x"), kNoNode);
}

TEST(Graph, NamesAreComparedByteByByte) {
  const Graph graph = GraphOf({{"007", "7"}, {"é", "Z"}, {"z", "7"}});
  EXPECT_EQ(graph.node_count(), 5);
  EXPECT_TRUE(graph.MoreFollowed(graph.Find("z"), graph.Find("é")));
}

TEST(Graph, AnEditOfALargeGraphLeavesMostOfItShared) {
  std::vector<NamedEdit> chain;
  chain.reserve(40'000);
  for (int i = 0; i < 40'000; ++i) chain.push_back({std::to_string(i), std::to_string(i + 1)});
  const Graph before = GraphOf(chain);
  Graph after = before;
  after.Apply(BatchOf({{"20000", "3"}, {"new", "3"}}));

  std::set<NodeId> visited;
  after.out_lists().ForEachUnshared(before.out_lists(), [&](NodeId node) { visited.insert(node); });
  EXPECT_TRUE(visited.contains(after.Find("20000")));
  EXPECT_TRUE(visited.contains(after.Find("new")));
  EXPECT_LE(visited.size(), 128);
}

TEST(NameTable, InterningManyIsInterningEach) {
  std::mt19937 random(6);
  std::vector<std::string> names(5000);
  for (std::string& name : names) name = std::to_string(random() % 2000);
  NameTable together;
  std::vector<NodeId> nodes(names.size());
  together.InternAll(std::vector<std::string_view>(names.begin(), names.end()), nodes.data());
  NameTable singly;
  for (size_t i = 0; i < names.size(); ++i) ASSERT_EQ(nodes[i], singly.Intern(names[i]));
}

}  // namespace
}  // namespace linkrec
