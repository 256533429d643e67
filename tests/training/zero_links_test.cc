#include "core/training/orfp/zero_links.h"

#include <map>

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
    const ZeroLinks zero_links(graph_, WithDefaults(settings, graph_));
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
  const ZeroLinkCounts counts = ZeroLinks(graph_, WithDefaults({}, graph_)).counts();
  const double kept = Draw({.game = Game::kCoAuthor}).size() / 200.0;
  EXPECT_GT(kept, 0);
  EXPECT_NEAR(kept, counts.kept_by_co_author, 4 * std::sqrt(kept));
  for (const Example& pair : Draw({.game = Game::kConnections, .doubted_weight = 0.25})) {
    ASSERT_EQ(pair.weight, games.Keeps(Game::kConnections, pair.source, pair.target) ? 1 : 0.25);
  }
}

// Returns how many of the walks along two links end at each 0-link, if as many set out from each
// node as it has links.
std::map<std::pair<NodeId, NodeId>, double> NaiveWalks(const Graph& graph) {
  std::map<std::pair<NodeId, NodeId>, double> walks;
  for (NodeId source = 0; source < graph.node_count(); ++source) {
    graph.Out(source).ForEach([&](NodeId middle) {
      graph.Out(middle).ForEach([&](NodeId target) {
        if (target != source && !graph.HasLink(source, target)) {
          walks[{source, target}] += 1.0 / graph.OutDegree(middle);
        }
      });
    });
  }
  return walks;
}

TEST(NearZeroLinks, AreDrawnAsOftenAsWalksEndAtThemAndWeighLessThanFarOnes) {
  constexpr int kSweeps = 2000;
  for (const bool undirected : {false, true}) {
    std::mt19937 seeded(7);
    const Graph graph = GraphOf(RandomEdits(seeded, 80, 40, 0), undirected);
    const ZeroLinks zero_links(
        graph, WithDefaults({.dimension = 32, .zero_links = 4, .near_share = 0.25}, graph));
    Random random{1};
    std::vector<Example> drawn;
    zero_links.Draw(0, graph.node_count(), kSweeps, random, drawn);

    std::map<std::pair<NodeId, NodeId>, double> near;
    double far = 0;
    for (const Example& pair : drawn) {
      ASSERT_TRUE(pair.weight == 1 || pair.weight == 4);
      ++(pair.weight == 1 ? near[{pair.source, pair.target}] : far);
    }
    const auto walks = NaiveWalks(graph);
    ASSERT_GT(walks.size(), 50);
    EXPECT_EQ(near.size(), walks.size());
    for (const auto& [pair, count] : walks) {
      // An undirected link is in the lists of both its ends.
      const double expected = kSweeps * count / (undirected ? 2 : 1);
      EXPECT_NEAR(near[pair], expected, 5 * std::sqrt(expected));
    }
    EXPECT_NEAR(far / kSweeps / graph.link_count(), 3, 0.05);
    EXPECT_NEAR(1.0 * drawn.size() / kSweeps / zero_links.counts().drawn, 1, 0.02);
    const double non_links = graph.pair_count() - graph.link_count();
    EXPECT_NEAR(4 * far / kSweeps / non_links / zero_links.sampled_share(), 1, 0.02);
  }
}

}  // namespace
}  // namespace linkrec::orfp
