#include <algorithm>
#include <cmath>

#include "core/recommend/closed_form_lists.h"
#include "gmock/gmock.h"
#include "tests/support/naive_scores.h"

namespace linkrec {
namespace {

using testing::ElementsAre;
using Names = std::vector<std::string>;

std::vector<Suggestion> List(const Graph& graph, Scorer scorer, const std::string& node,
                             size_t length, bool exclude_followers = false) {
  static TwoHopWalk walk;  // shared by all graphs, as in the server
  const NodeId source = graph.Find(node);
  const CandidateFilter filter(graph, source, {.no_follow_backs = exclude_followers});
  return ClosedFormList(graph, scorer, source, filter, length, walk);
}

Names NamesIn(const Graph& graph, const std::vector<Suggestion>& list) {
  Names names;
  for (const Suggestion& suggestion : list) names.emplace_back(graph.Name(suggestion.node));
  return names;
}

// Scores every node and sorts.
Names NaiveList(const NaiveGraph& graph, Scorer scorer, const std::string& source, size_t length,
                bool exclude_followers) {
  Names list = graph.ByPopularity();
  std::erase_if(list, [&](const std::string& node) {
    return node == source || graph.Out(source).contains(node) ||
           (exclude_followers && graph.In(source).contains(node));
  });
  std::map<std::string, double> scores;
  for (const std::string& node : list) scores[node] = NaiveScore(graph, scorer, source, node);
  std::ranges::stable_sort(
      list, [&](const auto& a, const auto& b) { return scores[a] > scores[b] * (1 + 1e-13); });
  list.resize(std::min(length, list.size()));
  return list;
}

struct Shape {
  bool undirected;
  int nodes;
  int edits;
};

class RandomGraphTest : public testing::TestWithParam<Shape> {
 protected:
  RandomGraphTest() : naive_{.undirected = GetParam().undirected} {
    std::mt19937 random(GetParam().edits);
    const auto edits = RandomEdits(random, GetParam().edits, GetParam().nodes, 0.1);
    naive_.Apply(edits);
    graph_ = GraphOf(edits, GetParam().undirected);
  }

  // A hub, middling and small nodes, and one that is not in the graph.
  const Names sources_ = {"n0", "n1", "n4", "n11", "n17", "n23", "stranger"};
  NaiveGraph naive_;
  Graph graph_;
};

INSTANTIATE_TEST_SUITE_P(Shapes, RandomGraphTest,
                         testing::Values(Shape{false, 25, 40}, Shape{true, 25, 40},
                                         Shape{false, 60, 900}, Shape{true, 60, 500},
                                         Shape{false, 900, 6000}));

TEST_P(RandomGraphTest, PairsAgreeWithTheNaiveTwin) {
  for (const Scorer scorer : kClosedForms) {
    for (const std::string& source : sources_) {
      for (int i = 0; i < 40; ++i) {
        const std::string target = "n" + std::to_string(i);
        if (target == source) continue;
        const double expected = NaiveScore(naive_, scorer, source, target);
        ASSERT_NEAR(
            ClosedFormEstimate(graph_, scorer, graph_.Find(source), graph_.Find(target)).score,
            expected, 1e-11 * expected)
            << NameOf(scorer) << ' ' << source << ' ' << target;
      }
    }
  }
}

TEST_P(RandomGraphTest, ListsAgreeWithTheNaiveTwinAndWithPairs) {
  for (const Scorer scorer : kClosedForms) {
    for (size_t i = 0; i < sources_.size(); ++i) {
      SCOPED_TRACE(testing::Message() << NameOf(scorer) << ' ' << sources_[i]);
      const size_t length = i % 3 == 0 ? 30 : 5;
      const auto list = List(graph_, scorer, sources_[i], length, i % 2 == 1);
      ASSERT_EQ(NamesIn(graph_, list), NaiveList(naive_, scorer, sources_[i], length, i % 2 == 1));
      for (const Suggestion& item : list) {
        const Estimate pair =
            ClosedFormEstimate(graph_, scorer, graph_.Find(sources_[i]), item.node);
        ASSERT_EQ(item.estimate.score, pair.score);
        ASSERT_EQ(item.estimate.model_probability, pair.model_probability);
        ASSERT_EQ(item.origin == Origin::kPopular,
                  pair.score == 0 || scorer == Scorer::kPopularity);
      }
    }
  }
}

TEST(ClosedFormList, EqualSumsTieWhateverTheirOrder) {
  // x gets 1/2 + 1/3 + 1/6, which is below 1 in floating point, and y gets 1. x has more followers.
  std::vector<NamedEdit> links = {
      {"me", "k2"}, {"me", "k3"}, {"me", "k6"}, {"me", "k1"}, {"k1", "y"}};
  for (const int degree : {2, 3, 6}) {
    const std::string middle = "k" + std::to_string(degree);
    links.push_back({middle, "x"});
    for (int i = 1; i < degree; ++i) links.push_back({middle, middle + "-" + std::to_string(i)});
  }
  const Graph graph = GraphOf(links);
  EXPECT_THAT(NamesIn(graph, List(graph, Scorer::kResourceAllocation, "me", 2)),
              ElementsAre("x", "y"));
}

TEST(ClosedFormList, EndsWhenNobodyIsLeft) {
  EXPECT_TRUE(List(Graph(), Scorer::kPi, "a", 10).empty());
  const Graph graph = GraphOf({{"a", "b"}, {"c", "b"}});
  EXPECT_THAT(NamesIn(graph, List(graph, Scorer::kPi, "a", 10)), ElementsAre("c"));
  EXPECT_THAT(NamesIn(graph, List(graph, Scorer::kPi, "new", 10)), ElementsAre("b", "a", "c"));
}

}  // namespace
}  // namespace linkrec
