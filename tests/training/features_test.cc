#include "core/scorers/ranker/features.h"

#include <algorithm>
#include <numeric>

#include "tests/support/planted_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

TEST(FeatureNames, AreUniqueAndInSnakeCase) {
  const std::vector<std::string> names =
      FeatureNames(/*timed=*/true, std::vector<LearnedAttribute>{{"a"}, {"b"}});
  EXPECT_EQ(names.size(), FeatureCount(/*timed=*/true, 2));
  for (const std::string& name : names) {
    EXPECT_EQ(std::ranges::count(names, name), 1) << name;
    EXPECT_THAT(name, testing::MatchesRegex("[a-z]+(_[a-z0-9]+)*(:[ab])?"));
  }
}

class FeaturesTest : public testing::Test {
 protected:
  FeaturesTest() { std::iota(nodes_.begin(), nodes_.end(), 0); }

  // Some nodes are far from the others, or not connected with them at all.
  static Graph WithOutskirts(std::vector<NamedEdit> links) {
    links.insert(links.end(), {{"n1", "far"}, {"far", "farther"}, {"island", "islet"}});
    for (int i = 0; i < 60; ++i)
      links.push_back({"far" + std::to_string(i), "far" + std::to_string(i + 1)});
    return GraphOf(links);
  }

  Eigen::MatrixXf Features(NodeId source, std::span<const NodeId> targets) {
    neighborhood_.Walk(profiles_, source);
    return PairFeatures(neighborhood_, targets);
  }

  const Graph graph_ = WithOutskirts(PlantedLinks({.timed = true}));
  std::vector<NodeId> nodes_ = std::vector<NodeId>(graph_.node_count());
  const NodeProfiles profiles_{Borrowed(graph_), {.timed = true}};
  Neighborhood neighborhood_;
};

TEST_F(FeaturesTest, EachIsFiniteVariesAndDiffersFromTheOthers) {
  constexpr NodeId kSources = 100;
  Eigen::MatrixXf all(FeatureCount(true), kSources * nodes_.size());
  for (NodeId source = 0; source < kSources; ++source) {
    all.middleCols(source * nodes_.size(), nodes_.size()) = Features(source, nodes_);
  }
  for (int row = 0; row < FeatureCount(true); ++row) {
    SCOPED_TRACE(FeatureNames(true)[row]);
    EXPECT_TRUE(all.row(row).allFinite());
    EXPECT_GT(all.row(row).maxCoeff() - all.row(row).minCoeff(), 0.01);
    for (int other = 0; other < row; ++other) {
      EXPECT_FALSE(all.row(row) == all.row(other)) << FeatureNames(true)[other];
    }
  }
}

// Calibration relies on this to keep a list's order.
TEST_F(FeaturesTest, ThoseDeclaredToBeOfTheSourceAreTheSameForAllTargets) {
  const Eigen::MatrixXf features = Features(0, nodes_);
  ASSERT_GT(SourceFeatureRows(true).size(), SourceFeatureRows(false).size());
  for (const int row : SourceFeatureRows(true))
    EXPECT_EQ(features.row(row).minCoeff(), features.row(row).maxCoeff())
        << FeatureNames(true)[row];
}

TEST_F(FeaturesTest, AColumnDoesNotDependOnTheOtherTargets) {
  nodes_.push_back(kNoNode);
  for (const NodeId source : {NodeId{0}, kNoNode}) {
    const Eigen::MatrixXf together = Features(source, nodes_);
    for (size_t i = 0; i < nodes_.size(); ++i) {
      ASSERT_TRUE(together.col(i) == Features(source, {&nodes_[i], 1})) << i;
    }
  }
}

}  // namespace
}  // namespace linkrec
