// Choosing the best few, and answering around giant nodes.

#include <random>

#include "core/recommend/closed_form_lists.h"
#include "core/recommend/popular.h"
#include "core/recommend/reasons.h"
#include "core/scorers/ranker/column_leaders.h"
#include "core/scorers/ranker/neighborhood.h"
#include "gmock/gmock.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

TEST(ColumnLeaders, AgreesWithSorting) {
  std::mt19937 random(1);
  ColumnLeaders finder;
  for (const size_t size : {0, 1, 30, 200, 5000}) {
    std::vector<FloatRow> rows(size);
    std::vector<float> open(size);
    std::vector<uint32_t> tie_breakers(size);
    for (size_t i = 0; i < size; ++i) {
      // From lanes of nothing but ties and zeros to ones of all magnitudes.
      for (size_t column = 0; column < kVectorWidth; ++column) {
        rows[i][column] = (random() % (2 << (2 * column))) *
                          (column < 6 ? 1 : std::exp2(-1.0F * (random() % 40)));
      }
      open[i] = random() % 5 == 0 ? 0 : 1;
      tie_breakers[i] = random() % 3;
    }
    const ColumnLeaders::Quotas quotas = {5, 50, 0, 1, 20, 100, 7, 60};
    finder.Find(rows, open.data(), tie_breakers.data(), quotas);
    for (size_t column = 0; column < kVectorWidth; ++column) {
      std::vector<uint32_t> expected;
      for (uint32_t i = 0; i < size; ++i) {
        if (open[i] * rows[i][column] > 0) expected.push_back(i);
      }
      std::ranges::stable_sort(expected, std::greater(), [&](uint32_t i) {
        return std::pair(rows[i][column], tie_breakers[i]);
      });
      expected.resize(std::min<size_t>(expected.size(), quotas[column]));
      std::vector<uint32_t> found;
      for (const ColumnLeaders::Leader& leader : finder.Of(column)) found.push_back(leader.row);
      EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected)) << size << ' ' << column;
    }
  }
}

// "me" follows "k0" to "k5999". Each of those follows "star", the next of them, and one of the
// forty nodes "t<n>". "fan" follows "me".
Graph Collector() {
  std::vector<NamedEdit> edits = {{"fan", "me"}};
  for (int i = 0; i < 6000; ++i) {
    const std::string middle = "k" + std::to_string(i);
    edits.insert(edits.end(), {{"me", middle},
                               {middle, "star"},
                               {middle, "k" + std::to_string((i + 1) % 6000)},
                               {middle, "t" + std::to_string(i / 150)}});
  }
  return GraphOf(edits);
}

TEST(WorkBudget, AClosedFormIsExactOrMarkedAndNeverCutsTheFilter) {
  const Graph graph = Collector();
  const NodeId me = graph.Find("me");
  const CandidateFilter filter(graph, me);
  TwoHopWalk walk;
  for (const Scorer scorer : {Scorer::kCommonNeighbors, Scorer::kPi, Scorer::kPiAll}) {
    const auto exact = ClosedFormList(graph, scorer, me, filter, 100, walk);
    EXPECT_FALSE(exact[0].estimate.cut);
    for (const WorkBudget budget : {WorkBudget::Quick(), WorkBudget{.steps = 1000}}) {
      const auto cut = ClosedFormList(graph, scorer, me, filter, 100, walk, budget);
      EXPECT_TRUE(cut[0].estimate.cut);
      EXPECT_EQ(graph.Name(cut[0].node), "star");
      EXPECT_LT(cut[0].estimate.score, exact[0].estimate.score);
      EXPECT_THAT(NodesOf(cut), testing::UnorderedElementsAreArray(NodesOf(exact)));
    }
    EXPECT_TRUE(ClosedFormEstimate(graph, scorer, me, graph.Find("star"), WorkBudget::Quick()).cut);
    EXPECT_FALSE(ClosedFormEstimate(graph, scorer, me, graph.Find("t1"), WorkBudget::Quick()).cut);
  }
}

TEST(WorkBudget, ReasonsAreCountedInFullOrMarked) {
  const Graph graph = Collector();
  const NodeId me = graph.Find("me");
  const Reasons all = ReasonsFor(graph, CandidateFilter(graph, me), me, graph.Find("star"), {});
  EXPECT_EQ(std::pair(all.followed_by_count, all.cut), std::pair(6000U, false));
  const Reasons some =
      ReasonsFor(graph, CandidateFilter(graph, me), me, graph.Find("star"), WorkBudget::Quick());
  EXPECT_EQ(std::pair(some.followed_by_count, some.cut), std::pair(3000U, true));
}

TEST(WorkBudget, TheRankersWalkIsMarkedAndStillKnowsEveryTie) {
  const Graph graph = Collector();
  const NodeProfiles profiles(Borrowed(graph), {.timed = false});
  Neighborhood neighborhood;
  neighborhood.Walk(profiles, graph.Find("me"));
  EXPECT_TRUE(neighborhood.cut());
  for (const char* middle : {"k0", "k1", "k2", "k5999"}) {
    EXPECT_EQ(neighborhood.Of(graph.Find(middle))[kFollowedBySource], 1) << middle;
  }
  EXPECT_EQ(neighborhood.Of(graph.Find("fan"))[kFollowsSource], 1);
  EXPECT_GT(neighborhood.Of(graph.Find("t39"))[kOutOut], 0);

  const Graph small = GraphOf({{"a", "b"}, {"b", "c"}});
  const NodeProfiles of_small(Borrowed(small), {.timed = false});
  neighborhood.Walk(of_small, 0);
  EXPECT_FALSE(neighborhood.cut());
}

TEST(WorkBudget, TheFillOfOneWhoFollowsAllThePopularIsMarkedAndAllowed) {
  std::vector<NamedEdit> edits = {{"a", "b"}, {"c", "b"}, {"d", "a"}};
  for (int i = 0; i < 4000; ++i) {
    for (const char* follower : {"me", "x", "y"}) edits.push_back({follower, std::to_string(i)});
  }
  const Graph graph = GraphOf(edits);
  const CandidateFilter filter(graph, graph.Find("me"));
  for (WorkBudget budget : {WorkBudget(), WorkBudget::Quick()}) {
    std::string names;
    ForEachPopular(graph, filter, budget, [&](NodeId node) {
      names += graph.Name(node);
      return true;
    });
    EXPECT_EQ(names, "bacdxy");
    EXPECT_EQ(budget.cut, budget.middles < 4000);
  }
}

}  // namespace
}  // namespace linkrec
