#include <numeric>

#include "core/evaluation/auc.h"
#include "core/models/model_codec.h"
#include "core/scorers/orfp/fold_in.h"
#include "core/training/orfp/calibration.h"
#include "core/training/orfp/trainer.h"
#include "core/training/orfp_settings.h"
#include "core/training/orfp_validation.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"

namespace linkrec::orfp {
namespace {

std::vector<NodeId> AllNodes(const Graph& graph) {
  std::vector<NodeId> nodes(graph.node_count());
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

// Returns the sum of all pairs' probabilities, divided by the number of links.
double PromisedShareOfLinks(const Graph& graph, const Model& model) {
  double promised = 0;
  for (NodeId source = 0; source < graph.node_count(); ++source) {
    const Eigen::VectorXf query = model.Query(source);
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      if (source != target) promised += model.Probability(model.ScoreWith(query, target));
    }
  }
  return promised / graph.link_count() / (graph.undirected() ? 2 : 1);
}

class TrainingTest : public testing::TestWithParam<bool> {
 protected:
  double HeldOutAuc(const Model& model) const {
    return *test_.Run([&](NodeId source, NodeId target) { return model.Score(source, target); });
  }

  const Graph graph_ = GraphOf(PlantedLinks({.nodes = 640}), GetParam());
  const Split split_ = RandomSplit(graph_, 0, 5, 1);
  const AucTest test_{graph_, split_.hidden, 1};
  // Too few coordinates for the starting point to tell the communities apart.
  Settings settings_{.dimension = 4, .sweeps = 200};
};

INSTANTIATE_TEST_SUITE_P(Undirected, TrainingTest, testing::Bool());

TEST_P(TrainingTest, BothTrainersImproveOnTheStartingPoint) {
  const double start = HeldOutAuc(Must(FitStartingPoint(split_.known, settings_)).model);
  EXPECT_GT(HeldOutAuc(Must(Train(split_.known, settings_)).model), start + 0.02);
  const Settings local{.inference = Inference::kLocal, .dimension = 4};
  EXPECT_GT(HeldOutAuc(Must(Train(split_.known, local)).model), start + 0.005);
}

TEST_P(TrainingTest, TheSharedTrainerLearnsFromARandomStart) {
  Random random{1};
  std::normal_distribution<float> normal;
  const Eigen::MatrixXf start =
      Eigen::MatrixXf::NullaryExpr(8, graph_.node_count(), [&] { return normal(random); });
  EXPECT_LT(HeldOutAuc(Must(Train(split_.known, {.sweeps = 1}, {}, start)).model), 0.65);
  EXPECT_GT(HeldOutAuc(Must(Train(split_.known, {}, {}, start)).model), 0.8);
}

TEST_P(TrainingTest, TheSeedAloneDecidesTheModel) {
  for (Settings settings : {Settings{.dimension = 8}, Settings{.dimension = 32},
                            Settings{.inference = Inference::kLocal}}) {
    const auto trained = [&](uint64_t seed, int threads) {
      settings.sweeps = 2;
      settings.seed = seed;
      settings.threads = threads;
      return EncodeModel(LearnedModel::Of(Must(Train(graph_, settings)).model.parameters()));
    };
    EXPECT_TRUE(trained(1, 1) == trained(1, 3));
    EXPECT_FALSE(trained(1, 1) == trained(2, 1));
  }
}

TEST_P(TrainingTest, ProbabilitiesAddUpToAboutTheLinks) {
  const Model model = Must(Train(graph_, {.dimension = 2, .sweeps = 100})).model;
  EXPECT_NEAR(PromisedShareOfLinks(graph_, model), 1, 0.35);
}

TEST_P(TrainingTest, ProbabilitiesAddUpToTheLinksDespiteNearZeroLinks) {
  const Settings settings{.dimension = 16, .sweeps = 60, .near_share = 0.5};
  EXPECT_NEAR(PromisedShareOfLinks(graph_, Must(Train(graph_, settings)).model), 1, 0.01);
  // Only a sample of this graph's nodes are sources in the calibration.
  const Graph larger = GraphOf(PlantedLinks({.nodes = 1600, .links = 6000}), GetParam());
  EXPECT_NEAR(PromisedShareOfLinks(larger, Must(Train(larger, settings)).model), 1, 0.1);
}

TEST(Calibration, GivesNothingIfItsSourcesHaveNoLink) {
  std::vector<NamedEdit> edits = {{"a", "b"}, {"a", "b", LinkEdit::kRemoval}};
  for (int i = 0; i < 3000; ++i) edits.push_back({"b", std::to_string(i)});
  const Graph star = GraphOf(edits);
  const Model model = Must(Train(star, {.sweeps = 1, .near_share = 0.5})).model;
  EXPECT_EQ(CalibratedShare(star, model.parameters(), 1), std::nullopt);
  EXPECT_GT(model.Probability(0), 0);
}

TEST_P(TrainingTest, TheDefaultsMakeBetterListsThanASmoothModelAndKeepItsAuc) {
  const Graph graph =
      GraphOf(PlantedLinks({.nodes = 1500, .links = 12'000, .communities = 100}), GetParam());
  const Split split = RandomSplit(graph, 0, 10, 1);
  const OrfpValidation validation(graph, split, 1);
  const ValidatedOrfp sharp = Must(validation.Run({}, {}));
  const ValidatedOrfp smooth = Must(validation.Run({.dimension = 8}, {}));
  EXPECT_GT(sharp.recall, smooth.recall + 0.05);
  EXPECT_GT(sharp.auc, smooth.auc - 0.005);
}

// Returns a graph with exactly that many links.
Graph Chain(int links) {
  std::vector<NamedEdit> edits(links);
  for (int i = 0; i < links; ++i)
    edits[i] = {std::to_string(i / 10), std::to_string(i / 10 + 1 + i % 10)};
  return GraphOf(edits);
}

TEST(Defaults, FollowTheGraphsSizeAndTheDimension) {
  const auto summary = [](const Settings& asked, int links) {
    const Settings settings = WithDefaults(asked, Chain(links));
    return std::tuple(settings.dimension, settings.centres, settings.zero_links,
                      settings.near_share);
  };
  EXPECT_EQ(summary({}, 4999), std::tuple(8, 32, 1, 0));
  EXPECT_EQ(summary({}, 5000), std::tuple(32, 48, 3, 0.1));
  EXPECT_EQ(summary({.dimension = 8}, 5000), std::tuple(8, 32, 1, 0));
  EXPECT_EQ(summary({.dimension = 64}, 10), std::tuple(64, 64, 3, 0.1));
  EXPECT_EQ(summary({.inference = Inference::kLocal}, 5000), std::tuple(8, 32, 1, 0));
}

TEST(Defaults, LeaveANearShareOfZeroThatWasAskedFor) {
  const Graph graph = Chain(5000);
  v1::OrfpSettings given;
  EXPECT_EQ(MessageFrom(WithDefaults(SettingsFrom(given), graph)).near_share(), 0.1);
  given.set_near_share(0);
  const v1::OrfpSettings reported = MessageFrom(WithDefaults(SettingsFrom(given), graph));
  EXPECT_TRUE(reported.has_near_share());
  EXPECT_EQ(reported.near_share(), 0);
}

TEST(Defaults, GiveATwinTheDimensionOfTheWholeGraph) {
  const Graph graph = Chain(5000);
  const Split split = RandomSplit(graph, 0, 10, 1);
  const ValidatedOrfp twin = Must(OrfpValidation(graph, split, 1).Run({.sweeps = 1}, {}));
  EXPECT_EQ(twin.model.parameters().positions.rows(), 32);
}

TEST_P(TrainingTest, AStoredModelGivesTheSameScoresAndACutOneIsRefused) {
  const Model model = Must(Train(graph_, {.sweeps = 5})).model;
  const std::string bytes = EncodeModel(LearnedModel::Of(model.parameters()));
  const Model decoded(*Must(DecodeModel(bytes, 1)).orfp);
  for (const NodeId target : {NodeId{1}, NodeId{600}, kNoNode}) {
    EXPECT_EQ(decoded.Score(7, target), model.Score(7, target));
    EXPECT_EQ(decoded.Probability(1), model.Probability(1));
  }
  for (const size_t length : {size_t{0}, size_t{9}, bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_THAT(DecodeModel(bytes.substr(0, length), 1), FailsSaying("model 1 is damaged"));
  }
}

TEST_P(TrainingTest, ANewNodeIsFoldedIntoItsCommunityWhateverTheOrderOfWrites) {
  const Model trained = Must(Train(graph_, {})).model;
  Graph grown = graph_;
  grown.Apply(BatchOf({{"new", "n3"}, {"new", "n19"}, {"n35", "new"}}));
  Model stepwise = trained;
  FoldIn(grown, AllNodes(grown), stepwise);
  grown.Apply(BatchOf({{"new", "n51"}, {"n1", "n2"}}));
  FoldIn(grown, AllNodes(grown), stepwise);
  grown.Apply(BatchOf({{"n1", "n2", LinkEdit::kRemoval}}));
  FoldIn(grown, AllNodes(grown), stepwise);
  Model at_once = trained;
  FoldIn(grown, AllNodes(grown), at_once);

  for (const NodeId node : AllNodes(grown))
    ASSERT_EQ(stepwise.Features(node), at_once.Features(node));
  EXPECT_EQ(at_once.Features(grown.Find("n1")), trained.Features(grown.Find("n1")));
  // One link more moves only a node that has few.
  const NodeId followed = grown.Find("n3");
  const uint32_t degree = LinkDigest::Of(grown, followed).degree;
  EXPECT_EQ(at_once.Features(followed) != trained.Features(followed), degree <= 10);
  const NodeId newcomer = grown.Find("new");
  EXPECT_EQ(trained.Features(newcomer), trained.Features(kNoNode));
  for (const char* stranger : {"n64", "n65", "n66", "n68", "n69"}) {
    EXPECT_GT(at_once.Score(newcomer, grown.Find("n67")),
              at_once.Score(newcomer, grown.Find(stranger)));
  }
}

TEST_P(TrainingTest, ANewNodeIsFoldedIntoItsCommunityOfASharpModel) {
  Model model = Must(Train(graph_, {.dimension = 32, .sweeps = 144})).model;
  Graph grown = graph_;
  grown.Apply(BatchOf({{"new", "n3"}, {"new", "n19"}, {"n35", "new"}, {"new", "n51"}}));
  FoldIn(grown, AllNodes(grown), model);
  const auto score = [&](const char* name) {
    return model.Score(grown.Find("new"), grown.Find(name));
  };
  for (const char* stranger : {"n64", "n65", "n66", "n68", "n69"}) {
    EXPECT_GT(score("n67"), score(stranger));
  }
}

TEST_P(TrainingTest, OddGraphsGiveFiniteScoresOrAClearError) {
  std::vector<NamedEdit> star(30, {"", "hub"});
  std::vector<NamedEdit> complete;
  for (size_t i = 0; i < star.size(); ++i) star[i].source = std::to_string(i);
  for (const char* pair : {"ab", "ba", "ac", "ca", "bc", "cb"})
    complete.push_back({{pair[0]}, {pair[1]}});
  EXPECT_THAT(Train(Graph(GetParam()), {}), FailsWith("CANNOT_TRAIN", "no links"));
  EXPECT_THAT(Train(GraphOf(complete, GetParam()), {}), FailsWith("CANNOT_TRAIN", "complete"));

  for (const auto& edits : {star, {{"a", "b"}, {"c", "d"}}, {{"a", "b"}, {"b", "c"}}}) {
    const Graph graph = GraphOf(edits, GetParam());
    for (const Settings& settings :
         {Settings{}, Settings{.dimension = 1}, Settings{.dimension = 64, .sweeps = 3},
          Settings{.inference = Inference::kLocal}, Settings{.game = Game::kCoAuthor},
          Settings{.inference = Inference::kLocal, .near_share = 0.9},
          Settings{.gamma = 100, .sampling = Sampling::kGrid, .amplitude = 100}}) {
      const auto training = Train(graph, settings);
      if (settings.game != Game::kNone && !training.ok()) {
        EXPECT_THAT(training, FailsWith("CANNOT_TRAIN", "another game"));
        continue;
      }
      ASSERT_OK(training);
      for (const NodeId target : {NodeId{2}, kNoNode}) {
        EXPECT_THAT(training->model.Probability(training->model.Score(0, target)),
                    testing::AllOf(testing::Ge(0), testing::Le(1)));
      }
    }
  }
}

TEST_P(TrainingTest, StopsWhenCancelled) {
  const Progress until_halfway([](const std::string&, double done) { return done < 0.5; });
  EXPECT_TRUE(absl::IsCancelled(Train(graph_, {.sweeps = 20}, until_halfway).status()));
}

}  // namespace
}  // namespace linkrec::orfp
