#include "core/training/orfp/zero_links.h"

#include "gtest/gtest.h"
#include "tests/support/naive_graph.h"

namespace linkrec::orfp {
namespace {

using Names = NaiveGraph::Names;

double CoAuthorUtility(const NaiveGraph& graph, const std::string& node) {
  const double own = graph.Out(node).size();
  double utility = 0;
  for (const std::string& other : graph.Out(node)) {
    const double theirs = graph.Out(other).size();
    utility += 1 / own + 1 / theirs + 1 / (own * theirs);
  }
  return utility;
}

// The nodes within two hops, the node itself included.
Names Reach(const NaiveGraph& graph, const std::string& node) {
  Names reach = {node};
  for (const std::string& other : graph.Out(node)) {
    reach.insert(other);
    reach.insert(graph.Out(other).begin(), graph.Out(other).end());
  }
  return reach;
}

// `cost` is that of one link.
double ConnectionsUtility(const NaiveGraph& graph, const std::string& node, double delta,
                          double cost) {
  const double direct = graph.Out(node).size();
  return (delta - cost) * direct + delta * delta * (Reach(graph, node).size() - 1 - direct);
}

TEST(Games, GainsAreTheChangeInUtility) {
  std::mt19937 random(5);
  const auto edits = RandomEdits(random, 90, 70, 0.15);
  const Graph directed = GraphOf(edits);
  NaiveGraph before{.undirected = true};  // the games symmetrise
  directed.ForEachLink([&](NodeId source, NodeId target, Time) {
    before.Apply({{std::string(directed.Name(source)), std::string(directed.Name(target))}});
    return true;
  });
  const Games games(directed);
  int exact_pairs = 0;
  for (const std::string& i : before.nodes) {
    for (const std::string& j : before.nodes) {
      if (i == j || before.Out(i).contains(j)) continue;
      NaiveGraph after = before;
      after.Apply({{i, j}});
      EXPECT_NEAR(games.CoAuthorGain(directed.Find(i), directed.Find(j)),
                  CoAuthorUtility(after, i) - CoAuthorUtility(before, i), 1e-12);
      // The paper's formula is exact only if j and all its neighbours are new to i.
      if (Reach(after, i).size() != Reach(before, i).size() + 1 + before.Out(j).size()) continue;
      const double cost = 1.0 / before.Out(i).size();
      EXPECT_NEAR(games.ConnectionsGain(directed.Find(i), directed.Find(j)),
                  ConnectionsUtility(after, i, games.delta(), cost) -
                      ConnectionsUtility(before, i, games.delta(), cost),
                  1e-12);
      ++exact_pairs;
    }
  }
  EXPECT_GT(exact_pairs, 100);
}

// Two hubs, "a" and "b", that are both linked to the same eight nodes, and a node that lost its
// link.
Graph TwoHubs() {
  std::vector<NamedEdit> edits = {{"a", "alone"}, {"a", "alone", LinkEdit::kRemoval}};
  for (int i = 0; i < 8; ++i)
    edits.insert(edits.end(), {{"a", std::to_string(i)}, {"b", std::to_string(i)}});
  return GraphOf(edits, true);
}

TEST(Games, DeltaAndWhoIsKept) {
  const Graph graph = TwoHubs();
  const Games games(graph);
  EXPECT_EQ(games.delta(), 0.5);  // the cost at the boundary is (1/8 + 1/2) / 2, above 1/4
  const NodeId alone = graph.Find("alone");
  EXPECT_EQ(games.ConnectionsGain(alone, graph.Find("a")), -INFINITY);
  EXPECT_DOUBLE_EQ(games.CoAuthorGain(alone, graph.Find("a")), 1 + 2.0 / 9);
  EXPECT_FALSE(games.Keeps(Game::kConnections, graph.Find("a"), graph.Find("b")));
  EXPECT_TRUE(games.Keeps(Game::kConnections, alone, graph.Find("0")));
  EXPECT_TRUE(games.Keeps(Game::kNone, graph.Find("a"), graph.Find("b")));

  std::vector<NamedEdit> clique;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < i; ++j) clique.push_back({std::to_string(i), std::to_string(j)});
  }
  const double delta = Games(GraphOf(clique)).delta();
  EXPECT_NEAR(delta - delta * delta, 1.0 / 5, 1e-12);
}

class ZeroLinksTest : public testing::Test {
 protected:
  // The 0-links of 200 sweeps.
  std::vector<Example> Draw(const Settings& settings) {
    std::vector<Example> drawn;
    const ZeroLinks zero_links(graph_, settings);
    for (int sweep = 0; sweep < 200; ++sweep) {
      zero_links.Draw(0, graph_.node_count(), 1, random_, drawn);
    }
    return drawn;
  }

  std::mt19937 seeded_{6};
  const Graph graph_ = GraphOf(RandomEdits(seeded_, 600, 300, 0));
  Random random_{1};
};

TEST_F(ZeroLinksTest, EachSamplingDrawsAsManyAsThereAreLinksAndNoLink) {
  const Games games(graph_);
  const NodeId hub = graph_.Find("n1");
  for (const Sampling sampling : {Sampling::kUniform, Sampling::kWeighted, Sampling::kGrid}) {
    const std::vector<Example> drawn = Draw({.sampling = sampling});
    EXPECT_NEAR(drawn.size() / 200.0 / graph_.link_count(), 1, 0.1);
    for (const Example& pair : drawn) {
      ASSERT_TRUE(pair.source != pair.target && !graph_.HasLink(pair.source, pair.target));
    }
    const double share = 1.0 * std::ranges::count(drawn, hub, &Example::source) / drawn.size();
    const double expected = sampling == Sampling::kWeighted
                                ? games.Degree(hub) / (2.0 * graph_.link_count())
                                : 1.0 / graph_.node_count();
    EXPECT_NEAR(share / expected, 1, 0.2);
  }
}

TEST_F(ZeroLinksTest, AGameDropsOrWeighsWhatItDoubts) {
  const Games games(graph_);
  const ZeroLinkCounts counts = ZeroLinks(graph_, {}).counts();
  const double kept = Draw({.game = Game::kCoAuthor}).size() / 200.0;
  EXPECT_GT(kept, 0);
  EXPECT_NEAR(kept, counts.kept_by_co_author, 4 * std::sqrt(kept));
  for (const Example& pair : Draw({.game = Game::kConnections, .doubted_weight = 0.25})) {
    ASSERT_EQ(pair.weight, games.Keeps(Game::kConnections, pair.source, pair.target) ? 1 : 0.25);
  }
}

}  // namespace
}  // namespace linkrec::orfp
