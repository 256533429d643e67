#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "tests/server/server_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

struct Export {
  const v1::NodePosition& Of(const std::string& node) const {
    return nodes.contains(node) ? nodes.at(node) : last.unknown();
  }

  double Score(const v1::Pair& pair) const {
    const auto& source = Of(pair.source()).source_vector();
    return std::inner_product(source.begin(), source.end(),
                              Of(pair.target()).target_vector().begin(), 0.0);
  }

  double Probability(double score) const {
    const double odds = last.beta() * std::erfc(-score / std::numbers::sqrt2) /
                        std::erfc(score / std::numbers::sqrt2);
    return odds / (1 + odds);
  }

  std::map<std::string, v1::NodePosition> nodes;
  v1::ExportPositionsResponse last;
};

class PositionExportTest : public ServerFixture {
 protected:
  PositionExportTest() { Write(PlantedLinks({.nodes = 1200, .links = 8000})); }

  void Write(const std::vector<NamedEdit>& links) {
    EXPECT_OK(engine_->Write(EditLinksCommand("default", BatchOf(links))));
  }

  void Train(const std::string& request = "orfp_only: true orfp {sweeps: 5 dimension: 6}") {
    EXPECT_OK(client_->Train(Proto{request}, [](const auto&) { return absl::OkStatus(); }));
  }

  absl::StatusOr<Export> Exported(uint64_t version = 0) {
    Export all;
    const auto take = [&](const v1::ExportPositionsResponse& message) {
      for (const auto& row : message.nodes())
        EXPECT_TRUE(all.nodes.emplace(row.node(), row).second);
      all.last = message;
      return absl::OkStatus();
    };
    LINKREC_RETURN_IF_ERROR(
        client_->ExportPositions(Proto{fmt::format("version: {}", version)}, take));
    EXPECT_EQ(all.nodes.size(), all.last.total_nodes());
    return all;
  }

  // Returns the greatest difference between Predict and what the export gives, over pairs in which
  // each node is at both ends.
  double GreatestError(const Export& all, uint64_t version = 0) {
    v1::PredictRequest request =
        Proto{fmt::format("scorer: SCORER_ORFP model_version: {}", version)};
    for (const auto& [node, row] : all.nodes) {
      for (const char* other : {"n0", "nobody"}) {
        if (node == other) continue;
        *request.add_pairs() = Proto{fmt::format("source: '{}' target: '{}'", node, other)};
        *request.add_pairs() = Proto{fmt::format("source: '{}' target: '{}'", other, node)};
      }
    }
    const v1::PredictResponse response = Must(client_->Predict(request));
    double error = 0;
    for (int i = 0; i < request.pairs_size(); ++i) {
      const double score = all.Score(request.pairs(i));
      const v1::Prediction& served = response.predictions(i);
      error = std::max({error, std::abs(score - served.score()),
                        std::abs(all.Probability(score) - served.model_probability())});
    }
    return error;
  }

  static constexpr double kRounding = 1e-4;
};

TEST_F(PositionExportTest, TheVectorsGiveTheScoresOfTheServedAndOfANamedModel) {
  Train();
  Train("orfp_only: true orfp {sweeps: 5 dimension: 3}");
  const Export served = Must(Exported());
  EXPECT_EQ(served.last.model_version(), 2);
  EXPECT_EQ(served.nodes.size(), Must(client_->GetStats({})).graph().nodes());
  EXPECT_EQ(served.Of("n1").position_size(), 3);
  EXPECT_LT(GreatestError(served), kRounding);

  const Export first = Must(Exported(1));
  EXPECT_EQ(first.Of("n1").position_size(), 6);
  EXPECT_LT(GreatestError(first, 1), kRounding);
  EXPECT_GT(GreatestError(first), 0.1);
}

TEST_F(PositionExportTest, LaterLinksAndRulesAreFoldedIn) {
  Train();
  Write({{"new", "n1"}, {"new", "n17"}, {"n2", "n5"}, {"n6", "n7"}});
  ASSERT_OK(client_->WriteRules(Proto{R"(
      changes {rule {kind: RULE_KIND_MUTED node: 'new' other: 'n17'}}
      changes {rule {kind: RULE_KIND_PRIVATE_FOLLOWS node: 'n2'}}
      changes {rule {kind: RULE_KIND_HIDDEN node: 'n6'}})"}));
  const Export all = Must(Exported());
  EXPECT_EQ(all.Of("new").position_size(), 6);
  EXPECT_TRUE(Eventually([&] { return GreatestError(all) < kRounding; }));
}

TEST_F(PositionExportTest, ANewNodeGetsNothingOfTheDeletedOneWhoseNumberItHas) {
  Train();
  Train();
  const auto number_of = [&](const char* id) {
    return Must(engine_->Pin("default")).graph->Find(id);
  };
  const NodeId number = number_of("n1");
  ASSERT_OK(client_->DeleteNodes(Proto{"nodes: 'n1'"}));
  EXPECT_FALSE(Must(Exported()).nodes.contains("n1"));
  ASSERT_OK(client_->WriteAttributes(
      Proto{"nodes {node: 'heir' attributes {name: 'language' values {texts: 'de'}}}"}));
  ASSERT_EQ(number_of("heir"), number);
  for (const uint64_t version : {0, 1}) {
    Export all = Must(Exported(version));
    EXPECT_FALSE(all.nodes.contains("n1"));
    all.last.mutable_unknown()->set_node("heir");
    EXPECT_EQ(all.nodes.at("heir").DebugString(), all.last.unknown().DebugString());
    EXPECT_EQ(all.nodes.at("heir").position_size(), 0);
  }
}

TEST_F(PositionExportTest, ItSaysWhyThereIsNoModel) {
  EXPECT_THAT(Exported().status(), FailsWith("MODEL_NOT_FOUND", "linkrec train orfp"));
  EXPECT_THAT(Exported(7).status(), FailsWith("MODEL_NOT_FOUND", "7"));
  Train("orfp {sweeps: 2}");
  const uint64_t ranker = Must(client_->ListModels({})).index().auto_version();
  EXPECT_THAT(Exported(ranker).status(), FailsWith("MODEL_NOT_FOUND", "is no ORFP model"));
}

}  // namespace
}  // namespace linkrec
