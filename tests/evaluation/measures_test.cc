#include "core/evaluation/auc.h"
#include "core/evaluation/description.h"
#include "core/evaluation/hold_outs.h"
#include "core/evaluation/list_metrics.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

TEST(Auc, CountsTiesAsHalvesLikeItsNaiveTwin) {
  EXPECT_EQ(Auc({0, 0}, {0, 0, 0}), 0.5);
  Random random{1};
  std::vector<double> links(50);
  std::vector<double> non_links(70);
  for (double& score : links) score = random.Below(8);
  for (double& score : non_links) score = random.Below(6);
  double wins = 0;
  for (const double a : links) {
    for (const double b : non_links) wins += a == b ? 0.5 : static_cast<double>(a > b);
  }
  EXPECT_DOUBLE_EQ(Auc(links, non_links), wins / 50 / 70);
}

TEST(ListMetrics, WorkedExample) {
  const std::vector<NodeId> list = {9, 2, 8, 4, 7, 6};
  const std::vector<NodeId> hidden = {2, 4, 5, 6};
  const auto metrics = ListMetrics::Of(list, hidden, 5, [](NodeId node) { return node > 7; });
  EXPECT_DOUBLE_EQ(metrics.recall, 2.0 / 4);
  EXPECT_DOUBLE_EQ(metrics.precision, 2.0 / 5);
  EXPECT_DOUBLE_EQ(metrics.reciprocal_rank, 1.0 / 2);
  EXPECT_DOUBLE_EQ(metrics.popular_share, 2.0 / 5);
  EXPECT_NEAR(metrics.ndcg, (0.63093 + 0.43068) / (1 + 0.63093 + 0.5 + 0.43068), 1e-5);
  EXPECT_DOUBLE_EQ(metrics.recall_curve.back(), 3.0 / 4);
}

TEST(ListTest, CountsOnlyFindableLinksAndCanLeaveOutFollowBacks) {
  Split split{
      GraphOf({{"a", "b"}, {"c", "a"}, {"b", "d"}, {"a", "e"}, {"a", "e", LinkEdit::kRemoval}}),
      {{0, 2}, {0, 3}, {0, 4}}};
  const ListTest test(split, 10, 1);
  const auto offer_c = [](NodeId) { return std::vector<NodeId>{2}; };
  EXPECT_EQ(Must(test.Run(offer_c, 10, true)).bands[0].recall, 0.5);
  EXPECT_EQ(Must(test.Run(offer_c, 10, false)).Total().recall, 0);
}

TEST(RandomSplit, TheFoldsPartitionTheLinks) {
  for (const bool undirected : {false, true}) {
    const Graph graph = GraphOf(PlantedLinks(), undirected);
    std::set<NodePair> seen;
    for (int fold = 0; fold < 7; ++fold) {
      const Split split = RandomSplit(graph, fold, 7, 3);
      EXPECT_NEAR(split.hidden.size(), graph.link_count() / 7.0, 1);
      EXPECT_EQ(split.known.link_count() + split.hidden.size(), graph.link_count());
      for (const NodePair& link : split.hidden) {
        ASSERT_TRUE(seen.insert(link).second && graph.HasLink(link.source, link.target) &&
                    !split.known.HasLink(link.source, link.target));
      }
    }
    EXPECT_EQ(seen.size(), graph.link_count());
  }
}

TEST(HoldOuts, HideTheNextTenthAndShowNothingLater) {
  const Graph graph = GraphOf(PlantedLinks({.timed = true}));
  const HoldOuts hold_outs(graph, 1);
  ASSERT_TRUE(hold_outs.by_time());
  for (size_t i = 0; i < hold_outs.size(); ++i) {
    const Split split = hold_outs.Get(i);
    EXPECT_NEAR(split.hidden.size(), split.known.link_count() / 10.0, 2);
    Time latest = kNoTime;
    split.known.ForEachLink(
        [&](NodeId, NodeId, Time time) { return (latest = std::max(latest, time)) != 0; });
    for (const auto& [source, target] : split.hidden)
      ASSERT_GT(graph.Out(source).Find(target), latest);
  }
}

TEST(HoldOuts, AreRandomWhereTimesSayNothing) {
  std::vector<NamedEdit> links = PlantedLinks();
  links.back().time = 5;
  EXPECT_FALSE(HoldOuts(GraphOf(links), 1).by_time());
  for (NamedEdit& link : links) link.time = 5;
  EXPECT_FALSE(HoldOuts(GraphOf(links), 1).by_time());
  // A table that was copied in by live writes, one follower after another.
  std::ranges::sort(links, {}, &NamedEdit::source);
  for (size_t i = 0; i < links.size(); ++i) links[i].time = i;
  EXPECT_FALSE(HoldOuts(GraphOf(links), 1).by_time());
  EXPECT_FALSE(HoldOuts(Graph(), 1).by_time());
}

// How `end` is tied to k, as Transitivity::links spells it.
std::string Tie(const Graph& graph, NodeId end, NodeId k, const std::string& name) {
  if (graph.HasLink(end, k)) return name + (graph.HasLink(k, end) ? "<->k" : "->k");
  return graph.HasLink(k, end) ? "k->" + name : "none";
}

TEST(Describe, AgreesWithLookingAtEveryTriple) {
  const Graph graph = GraphOf(PlantedLinks({.nodes = 48, .links = 700, .communities = 2}));
  const NodeId nodes = graph.node_count();
  std::map<std::string, Transitivity> expected;
  for (NodeId triple = 0; triple < nodes * nodes * nodes; ++triple) {
    const NodeId i = triple % nodes;
    const NodeId j = triple / nodes % nodes;
    const NodeId k = triple / nodes / nodes;
    if (i == j) continue;
    const std::string with_i = Tie(graph, i, k, "i");
    const std::string with_j = Tie(graph, j, k, "j");
    for (const auto& links :
         {fmt::format("{} {}", with_i, with_j), fmt::format("{} {}", with_j, with_i)}) {
      ++expected[links].triples;
      expected[links].closed += graph.HasLink(j, i) ? 1 : 0;
    }
  }
  const Description exact = Describe(graph);
  const Description sampled = Describe(graph, 300);
  for (size_t type = 0; type < 9; ++type) {
    const Transitivity& truth = expected.at(std::string(exact.transitivity[type].links));
    EXPECT_EQ(exact.transitivity[type].triples, truth.triples);
    EXPECT_EQ(exact.transitivity[type].closed, truth.closed);
    const Transitivity& sample = sampled.transitivity[type];
    EXPECT_LT(sample.checked, 340);
    EXPECT_NEAR(1.0 * sample.closed / sample.checked, 1.0 * truth.closed / truth.triples, 0.1);
  }
}

TEST(Describe, CountsDegreesAndReciprocity) {
  const Description description =
      Describe(GraphOf({{"a", "b"}, {"b", "a"}, {"c", "a"}, {"d", "a"}}));
  EXPECT_EQ(description.reciprocated, 2);
  EXPECT_THAT(description.out_degrees, testing::ElementsAre(0, 4));
  EXPECT_THAT(description.in_degrees, testing::ElementsAre(2, 1, 1));
}

}  // namespace
}  // namespace linkrec
