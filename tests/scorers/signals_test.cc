// What the ranker's features are made from, against naive twins.

#include <numeric>

#include "core/scorers/ranker/neighborhood.h"
#include "gmock/gmock.h"
#include "tests/support/naive_scores.h"

namespace linkrec {
namespace {

using Names = NaiveGraph::Names;

NodeProfiles ProfilesOf(const Graph& graph, std::shared_ptr<const LinkClock> clock = nullptr) {
  std::vector<NodeId> all(graph.node_count());
  std::iota(all.begin(), all.end(), 0);
  NodeProfiles profiles(std::move(clock));
  profiles.Update(graph, all, 2);
  profiles.Finish(graph);
  return profiles;
}

// Without the third hop and the times.
Evidence NaiveEvidence(const NaiveGraph& graph, const std::string& u, const std::string& v) {
  Evidence evidence = Evidence::Zero();
  for (const std::string& k : graph.nodes) {
    const std::array first = {graph.Out(u).contains(k), graph.In(u).contains(k)};
    const std::array second = {&graph.Out(k), &graph.In(k)};
    for (int pattern = 0; pattern < 4; ++pattern) {
      const Names& reached = *second[pattern % 2];
      if (!first[pattern / 2] || !reached.contains(v)) continue;
      evidence[std::array{kOutOut, kOutIn, kInOut, kInIn}[pattern]] += 1;
      evidence[std::array{kOutOutShare, kOutInShare, kInOutShare, kInInShare}[pattern]] +=
          1.0 / reached.size();
      if (pattern == 0)
        evidence[kLargestShare] = std::max(evidence[kLargestShare], 1.0F / reached.size());
      if (pattern == 1) evidence[kSameTaste] += 1 / std::sqrt(reached.size());
    }
    if (first[0] && first[1] && second[0]->contains(v) && second[1]->contains(v)) {
      evidence[kMutualShare] += 1.0 / graph.Out(k).size();
    }
  }
  const auto strength = [&](Scorer scorer) {
    const double score = NaiveScore(graph, scorer, u, v);
    return score / (1 - score);
  };
  evidence[kAdamicAdar] = NaiveScore(graph, Scorer::kAdamicAdar, u, v);
  evidence[kPi] = strength(Scorer::kPi);
  evidence[kPiAll] = strength(Scorer::kPiAll);
  evidence[kFollowsSource] = graph.In(u).contains(v) ? 1 : 0;
  evidence[kFollowedBySource] = graph.Out(u).contains(v) ? 1 : 0;
  return evidence;
}

// In a graph so small that every other node is among the most similar.
double NaiveCoFollow(const NaiveGraph& graph, const std::string& u, const std::string& v) {
  double sum = 0;
  for (const std::string& w : graph.In(v)) {
    const double follows = graph.Out(w).size();
    const double likeness = NaiveEvidence(graph, u, w)[kSameTaste] / std::sqrt(follows);
    if (w != u) sum += likeness * likeness / std::sqrt(follows);
  }
  return sum;
}

TEST(Neighborhood, AgreesWithTheNaiveTwin) {
  Neighborhood neighborhood;
  for (const bool undirected : {false, true}) {
    std::mt19937 random(9);
    const auto edits = RandomEdits(random, 300, 45, 0.05);
    NaiveGraph naive{.undirected = undirected};
    naive.Apply(edits);
    const Graph graph = GraphOf(edits, undirected);
    const NodeProfiles profiles = ProfilesOf(graph);
    for (const char* u : {"n0", "n5", "n30"}) {
      neighborhood.Walk(graph, profiles, graph.Find(u));
      for (const std::string& v : naive.nodes) {
        if (v == u) continue;
        Evidence actual = neighborhood.Of(graph.Find(v));
        Evidence expected = NaiveEvidence(naive, u, v);
        expected[kCoFollow] = NaiveCoFollow(naive, u, v);
        actual[kPeerFollow] = actual[kCloseFollow] = 0;
        ASSERT_TRUE(((actual - expected).abs() <= 1e-4F * expected).all())
            << u << ' ' << v << '\n'
            << actual.transpose() << '\n'
            << expected.transpose();
      }
    }
  }
}

TEST(Neighborhood, DoesNotWalkThroughTheFollowersOfAGiant) {
  std::vector<NamedEdit> edits = {{"me", "giant"}, {"giant", "other"}};
  for (int i = 0; i < 6000; ++i) edits.push_back({std::to_string(i), "giant"});
  const Graph graph = GraphOf(edits);
  Neighborhood neighborhood;
  const NodeProfiles profiles = ProfilesOf(graph);
  neighborhood.Walk(graph, profiles, graph.Find("me"));
  EXPECT_EQ(neighborhood.Of(graph.Find("other"))[kOutOut], 1);
  EXPECT_EQ(neighborhood.nodes().size(), 2);
  EXPECT_TRUE(neighborhood.cut());
}

TEST(NodeProfiles, AgesAreSharesOfTheGraphWhateverTheUnitOfTime) {
  std::vector<NamedEdit> edits;
  edits.reserve(1000);
  for (int i = 0; i < 1000; ++i)
    edits.push_back({std::to_string(i), i < 900 ? "old" : "hot", i * i});
  Graph graph = GraphOf(edits);
  const auto clock = std::make_shared<const LinkClock>(LinkClock::Of(graph));
  const NodeProfiles then = ProfilesOf(graph, clock);
  EXPECT_NEAR(then.Age(graph, graph.Find("749"), graph.Find("old")), 0.25, 0.002);
  // Σ exp(−age/τ) over ages spread evenly from 0 to 0.1, at 1,000 links a unit.
  EXPECT_NEAR(then.Followed(graph.Find("hot")).decayed_degree[2], 200 * (1 - std::exp(-0.5)), 0.5);
  EXPECT_EQ(graph.Name(then.trending().at(0)), "hot");

  for (NamedEdit& edit : edits) edit = {edit.source, "newer", 1'700'000'000};
  edits.resize(100);
  graph.Apply(BatchOf(edits));
  const NodeProfiles now = ProfilesOf(graph, clock);
  EXPECT_NEAR(now.Age(graph, graph.Find("749"), graph.Find("old")), 0.35, 0.002);
  EXPECT_NEAR(now.Followed(graph.Find("newer")).decayed_degree[2], 200 * (1 - std::exp(-0.5)), 0.5);
  EXPECT_EQ(graph.Name(now.trending().at(0)), "newer");
}

}  // namespace
}  // namespace linkrec
