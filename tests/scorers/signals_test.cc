// What the ranker's features are made from, against naive twins.

#include <map>

#include "core/scorers/ranker/neighborhood.h"
#include "gmock/gmock.h"
#include "tests/support/naive_scores.h"

namespace linkrec {
namespace {

using Names = NaiveGraph::Names;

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
    const NodeProfiles profiles(Borrowed(graph), {.timed = false});
    for (const char* u : {"n0", "n5", "n30"}) {
      neighborhood.Walk(profiles, graph.Find(u));
      for (const std::string& v : naive.nodes) {
        if (v == u) continue;
        Evidence actual = neighborhood.Of(graph.Find(v));
        Evidence expected = NaiveEvidence(naive, u, v);
        expected[kCoFollow] = NaiveCoFollow(naive, u, v);
        actual[kPeerFollow] = actual[kCloseFollow] = actual[kHops] = actual[kFlow] = 0;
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
  const NodeProfiles profiles(Borrowed(graph), {.timed = false});
  neighborhood.Walk(profiles, graph.Find("me"));
  EXPECT_EQ(neighborhood.Of(graph.Find("other"))[kOutOut], 1);
  EXPECT_EQ(neighborhood.nodes().size(), 2);
  EXPECT_TRUE(neighborhood.cut());
}

TEST(Neighborhood, FreshPathsAgreeWithTheNaiveTwin) {
  std::mt19937 random(10);
  std::vector<NamedEdit> edits = RandomEdits(random, 150, 45, 0);
  for (NamedEdit& edit : edits) edit.time = random() % 100;
  NaiveGraph naive;
  naive.Apply(edits);
  // These make all other links young enough to be walked.
  for (int i = 0; i < 2000; ++i) edits.push_back({std::to_string(i), "old"});
  const Graph graph = GraphOf(edits);
  const NodeProfiles profiles(Borrowed(graph), {.timed = true});
  const auto freshness = [&](const std::string& from, const std::string& to, bool forwards) {
    const auto link = naive.links.find(forwards ? std::pair(from, to) : std::pair(to, from));
    return link == naive.links.end() ? 0 : profiles.recency()->clock().Freshness(link->second);
  };
  Neighborhood neighborhood;
  for (const char* u : {"n0", "n5", "n20"}) {
    neighborhood.Walk(profiles, graph.Find(u));
    for (const std::string& v : naive.nodes) {
      for (int pattern = 0; pattern < 4; ++pattern) {
        float fresh = 0;
        float both_fresh = 0;
        for (const std::string& k : naive.nodes) {
          const float first = freshness(u, k, pattern % 2 == 0);
          fresh += first > 0 ? freshness(k, v, pattern < 2) : 0;
          both_fresh += first * freshness(k, v, pattern < 2);
        }
        const Evidence evidence = neighborhood.Of(graph.Find(v));
        ASSERT_NEAR(evidence[kFreshOutOut + pattern], fresh, 1e-5) << u << v << pattern;
        ASSERT_NEAR(evidence[kBothFreshOutOut + pattern], both_fresh, 1e-5) << u << v << pattern;
      }
    }
  }
}

std::map<std::string, int> NaiveHops(const NaiveGraph& graph, const std::string& source) {
  std::map<std::string, int> hops = {{source, 0}};
  std::vector<std::string> queue = {source};
  for (size_t i = 0; i < queue.size(); ++i) {
    const std::string node = queue[i];
    for (const Names* ties : {&graph.Out(node), &graph.In(node)}) {
      for (const std::string& next : *ties) {
        if (hops.emplace(next, hops[node] + 1).second) queue.push_back(next);
      }
    }
  }
  return hops;
}

TEST(Neighborhood, DistancesInASparseGraphAgreeWithTheNaiveTwin) {
  for (const bool undirected : {false, true}) {
    std::mt19937 random(11);
    std::vector<NamedEdit> edits(4400);
    for (NamedEdit& edit : edits)
      edit = {std::to_string(random() % 2000 * 2), std::to_string(random() % 2000 * 2 + 1)};
    NaiveGraph naive{.undirected = undirected};
    naive.Apply(edits);
    const Graph graph = GraphOf(edits, undirected);
    const NodeProfiles profiles(Borrowed(graph), {.timed = false});
    Neighborhood neighborhood;
    int beyond_the_walk = 0;
    int disconnected = 0;
    for (NodeId source = 0; source < 10; ++source) {
      const auto hops = NaiveHops(naive, std::string(graph.Name(source)));
      neighborhood.Walk(profiles, source);
      for (const std::string& name : naive.nodes) {
        const NodeId target = graph.Find(name);
        const Distance distance = neighborhood.DistanceTo(target);
        if (target == source) continue;
        if (distance.hops > 0 && neighborhood.Reaches(target)) {
          ASSERT_EQ(distance.hops, hops.at(name));
        } else if (distance.hops > 0) {
          // The search from the target may have had to leave out some links.
          ASSERT_GE(distance.hops, hops.at(name));
          beyond_the_walk += distance.hops == hops.at(name) ? 1 : -20;
        } else if (distance.disconnected) {
          ASSERT_FALSE(hops.contains(name));
          ++disconnected;
        }
      }
    }
    EXPECT_GT(beyond_the_walk, 5000);
    EXPECT_GT(disconnected, 100);
  }
}

// The target's followers are all reached by the third hop alone, which measures no distance.
TEST(Neighborhood, ASearchThatHasUsedItsStepsSeesNoMore) {
  std::vector<NamedEdit> edits = {{"me", "shared"}, {"similar", "shared"}};
  // These make the walk too wide to go on in all directions.
  for (int i = 0; i < 2000; ++i) edits.push_back({"crowd" + std::to_string(i), "shared"});
  for (int i = 0; i < 2000; ++i) edits.push_back({"crowd" + std::to_string(i), "other"});
  edits.insert(edits.end(), {{"me", "rare"}, {"similar", "rare"}});
  for (int i = 0; i < 60; ++i)
    edits.insert(edits.end(), {{"similar", std::to_string(i)}, {std::to_string(i), "target"}});
  const Graph graph = GraphOf(edits);
  const NodeProfiles profiles(Borrowed(graph), {.timed = false});
  Neighborhood neighborhood;
  neighborhood.Walk(profiles, graph.Find("me"));
  ASSERT_TRUE(neighborhood.Reaches(graph.Find("0")));
  ASSERT_EQ(neighborhood.WalkedDistanceTo(graph.Find("0")).hops, 0);
  EXPECT_EQ(neighborhood.DistanceTo(graph.Find("target")).seen_from_target, 1);
}

}  // namespace
}  // namespace linkrec
