#include "core/scorers/ranker/features.h"

#include <algorithm>
#include <numeric>

#include "core/training/orfp/trainer.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

TEST(FeatureNames, AreUniqueAndInSnakeCase) {
  for (const std::string_view name : FeatureNames()) {
    EXPECT_EQ(std::ranges::count(FeatureNames(), name), 1) << name;
    EXPECT_THAT(std::string(name), testing::MatchesRegex("[a-z]+(_[a-z0-9]+)*"));
  }
}

class FeaturesTest : public testing::Test {
 protected:
  FeaturesTest() {
    std::iota(nodes_.begin(), nodes_.end(), 0);
    profiles_.Update(graph_, nodes_, 1);
    profiles_.Finish(graph_);
  }

  orfp::Model TrainOrfp(uint64_t seed) const {
    return Must(orfp::Train(graph_, {.sweeps = 2, .seed = seed})).model;
  }

  Eigen::MatrixXf Features(const orfp::Model& model, NodeId source,
                           std::span<const NodeId> targets) {
    neighborhood_.Walk(graph_, profiles_, source);
    return PairFeatures({graph_, profiles_, model}, neighborhood_, targets);
  }

  const Graph graph_ = GraphOf(PlantedLinks({.timed = true}));
  std::vector<NodeId> nodes_ = std::vector<NodeId>(graph_.node_count());
  NodeProfiles profiles_{std::make_shared<const LinkClock>(LinkClock::Of(graph_))};
  Neighborhood neighborhood_;
  const orfp::Model orfp_ = TrainOrfp(1);
};

TEST_F(FeaturesTest, EachIsFiniteVariesAndDiffersFromTheOthers) {
  constexpr NodeId kSources = 20;
  Eigen::MatrixXf all(FeatureCount(), kSources * nodes_.size());
  for (NodeId source = 0; source < kSources; ++source) {
    all.middleCols(source * nodes_.size(), nodes_.size()) = Features(orfp_, source, nodes_);
  }
  for (int row = 0; row < FeatureCount(); ++row) {
    SCOPED_TRACE(FeatureNames()[row]);
    EXPECT_TRUE(all.row(row).allFinite());
    EXPECT_GT(all.row(row).maxCoeff() - all.row(row).minCoeff(), 0.01);
    for (int other = 0; other < row; ++other) {
      EXPECT_FALSE(all.row(row) == all.row(other)) << FeatureNames()[other];
    }
  }
}

TEST_F(FeaturesTest, ExactlyThoseDeclaredToComeFromOrfpDependOnIt) {
  const Eigen::MatrixXf first = Features(orfp_, 0, nodes_);
  const Eigen::MatrixXf second = Features(TrainOrfp(2), 0, nodes_);
  std::vector<int> changed;
  for (int row = 0; row < FeatureCount(); ++row) {
    if (first.row(row) != second.row(row)) changed.push_back(row);
  }
  EXPECT_EQ(changed, OrfpFeatureRows());
}

TEST_F(FeaturesTest, AColumnDoesNotDependOnTheOtherTargets) {
  nodes_.push_back(kNoNode);
  for (const NodeId source : {NodeId{0}, kNoNode}) {
    const Eigen::MatrixXf together = Features(orfp_, source, nodes_);
    for (size_t i = 0; i < nodes_.size(); ++i) {
      ASSERT_TRUE(together.col(i) == Features(orfp_, source, {&nodes_[i], 1})) << i;
    }
  }
}

}  // namespace
}  // namespace linkrec
