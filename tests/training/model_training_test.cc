#include "core/training/model_training.h"
#include "core/base/random.h"
#include "core/models/model_codec.h"
#include "core/recommend/recommender.h"
#include "core/training/evaluator.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"
#include "tests/training/trained.h"

namespace linkrec {
namespace {

v1::OrfpSettings QuickOrfp() {
  v1::OrfpSettings settings;
  settings.set_sweeps(30);
  return settings;
}

std::shared_ptr<const LiveModel> TrainedOrfp(const Graph& graph) {
  return CaughtUp(Must(TrainOrfpModel(graph, 1, {.orfp = QuickOrfp()}, {})), graph);
}

class RankerTest : public testing::TestWithParam<bool> {
 protected:
  std::vector<Suggestion> List(const Graph& graph, const Answerer& answerer, NodeId source,
                               size_t length = 10) {
    return recommender_.Recommend(graph, answerer, source, CandidateFilter(graph, source), length);
  }

  // Everything that a few nodes are told.
  std::vector<double> Answers(const Graph& graph, const Answerer& answerer) {
    std::vector<double> answers;
    for (const char* name : {"n1", "n2", "n77", "newcomer", "stranger"}) {
      for (const Suggestion& item : List(graph, answerer, graph.Find(name)))
        answers.insert(answers.end(), {1.0 * item.node, item.estimate.score});
    }
    return answers;
  }

  const Graph graph_ = GraphOf(PlantedLinks({.timed = GetParam()}));
  const std::shared_ptr<const LiveModel> model_ = TrainedForAuto(graph_);
  const Answerer answerer_ = AnswererOn(graph_, model_);
  Recommender recommender_;
};

INSTANTIATE_TEST_SUITE_P(Timed, RankerTest, testing::Bool());

TEST_P(RankerTest, AnUnknownUsersListIsBestFirst) {
  for (const Answerer& answerer : {answerer_, Answerer{Scorer::kOrfp, TrainedOrfp(graph_)}}) {
    const std::vector<Suggestion> list = List(graph_, answerer, kNoNode, 50);
    EXPECT_EQ(list.size(), 50);
    EXPECT_TRUE(std::ranges::is_sorted(list, std::greater(),
                                       [](const auto& item) { return item.estimate.score; }));
  }
}

TEST_P(RankerTest, BeatsTheFormulasAndGivesAPairOneProbability) {
  const v1::RankerReport& report = model_->info().ranker();
  ASSERT_EQ(answerer_.scorer, Scorer::kRanker);
  EXPECT_GT(report.validation_recall(), report.best_closed_form_recall());
  EXPECT_EQ(report.forecast(), GetParam() ? v1::FORECAST_NEXT_TENTH : v1::FORECAST_MISSING_TENTH);

  for (const NodeId source : {NodeId{0}, NodeId{200}, kNoNode}) {
    const std::vector<Suggestion> list = List(graph_, answerer_, source, 1000);
    EXPECT_EQ(list.size(),
              graph_.node_count() - (source == kNoNode ? 0 : 1 + graph_.OutDegree(source)));
    EXPECT_TRUE(std::ranges::is_sorted(
        list, std::greater(), [](const Suggestion& item) { return item.estimate.probability; }));
    for (const Suggestion& item : list) {
      const Estimate pair = recommender_.Predict(graph_, answerer_, source, {&item.node, 1})[0];
      const Estimate pi = recommender_.Predict(graph_, {Scorer::kPi}, source, {&item.node, 1})[0];
      ASSERT_EQ(item.estimate.probability.value(), pair.probability);
      ASSERT_EQ(pair.model_probability.value(), pi.model_probability);
    }
  }

  const NodeId unknown = kNoNode;
  EXPECT_LT(recommender_.Predict(graph_, answerer_, unknown, {&unknown, 1})[0].probability,
            0.11 * graph_.link_count() / graph_.pair_count());

  // Over all pairs, in the pool or not, the probabilities add up to about a tenth of the links.
  double expected_links = 0;
  for (NodeId source = 0; source < graph_.node_count(); ++source) {
    for (const Suggestion& item : List(graph_, answerer_, source, 1000)) {
      expected_links += item.estimate.probability.value();
    }
  }
  EXPECT_NEAR(expected_links / graph_.link_count(), 0.1, 0.03);
}

TEST_P(RankerTest, CatchesUpWithTheGraphAndIsTheSameAfterBeingStored) {
  const NodeId user = graph_.Find("n1");
  const NodeId far = graph_.Find("n200");
  const auto probability = [&](const Graph& graph) {
    return recommender_.Predict(graph, AnswererOn(graph, model_), user, {&far, 1})[0]
        .probability.value();
  };
  Graph first = graph_;
  first.Apply(BatchOf({{"n200", "n1", 1'750'000'000}, {"newcomer", "n2", 1'750'000'001}}));
  EXPECT_GT(probability(first), 5 * probability(graph_));

  Graph second = first;
  second.Apply(BatchOf({{"n77", "newcomer", 1'750'000'002}, {"n200", "n1", LinkEdit::kRemoval}}));
  const auto reloaded = [&](const LiveModel& model) {
    return CaughtUp({model.info(), Must(DecodeModel(EncodeModel(model.learned()), 1))}, second);
  };
  EXPECT_EQ(Answers(second, AnswererOn(second, model_)),
            Answers(second, AnswererOn(second, reloaded(*model_))));

  const auto orfp = TrainedOrfp(graph_);
  const auto caught_up =
      Answers(second, {Scorer::kOrfp, CaughtUp(*CaughtUp(*orfp, first), second)});
  EXPECT_EQ(caught_up, Answers(second, {Scorer::kOrfp, reloaded(*orfp)}));
  EXPECT_NE(caught_up, Answers(second, {Scorer::kOrfp, orfp}));
}

TEST(OrfpLists, AreTheExactTopOfAllNodes) {
  const Graph graph = GraphOf(PlantedLinks());
  const auto model = TrainedOrfp(graph);
  std::vector<NodeId> expected;
  for (NodeId node = 1; node < graph.node_count(); ++node) {
    if (!graph.HasLink(0, node)) expected.push_back(node);
  }
  std::ranges::sort(expected, std::greater(),
                    [&](NodeId node) { return model->orfp().Score(0, node); });
  expected.resize(25);
  EXPECT_EQ(Recommender().TopNodes(graph, {Scorer::kOrfp, model}, 0, 25), expected);
}

TEST(TrainModel, LeavesAutoAtPiOnAGraphTooSmallToTell) {
  for (const int links : {2, 300}) {
    const Graph graph = GraphOf(PlantedLinks({.links = links}));
    const auto model = TrainedForAuto(graph);
    EXPECT_EQ(AnswererOn(graph, model).scorer, Scorer::kPi);
    EXPECT_THAT(Answerer::Choose({.models = {.for_auto = model}}, Scorer::kRanker),
                FailsWith("MODEL_NOT_FOUND", "too small"));
  }
}

TEST(TrainModel, TuningKeepsWhatWasGivenAndDoesNoWorse) {
  const Graph graph = GraphOf(PlantedLinks());
  TrainingPlan plan{.orfp = QuickOrfp(), .orfp_only = true};
  plan.orfp.set_sampling(v1::SAMPLING_WEIGHTED);
  const v1::OrfpReport plain = Must(TrainOrfpModel(graph, 1, plan, {})).info().orfp();
  plan.tune = v1::GOAL_AUC;
  const v1::OrfpReport tuned = Must(TrainOrfpModel(graph, 1, plan, {})).info().orfp();
  EXPECT_GT(tuned.validation_auc(), plain.validation_auc());
  EXPECT_EQ(tuned.settings().sampling(), v1::SAMPLING_WEIGHTED);
  plan.tune = v1::GOAL_RECALL;
  EXPECT_GT(Must(TrainOrfpModel(graph, 1, plan, {})).info().orfp().validation_recall(),
            plain.validation_recall());
}

// Nothing in a uniform random graph predicts a link, so any skill would come from a leak.
TEST(Evaluate, NoScorerFindsLinksThatAreRandom) {
  Random random{1};
  std::vector<NamedEdit> edits(8000);
  for (NamedEdit& edit : edits) {
    const uint64_t source = random.Below(800);
    edit = {std::to_string(source), std::to_string((source + 1 + random.Below(799)) % 800)};
  }
  const Graph graph = GraphOf(edits);
  v1::EvaluationSettings settings;
  *settings.mutable_orfp() = QuickOrfp();
  const v1::Evaluation evaluation = Must(Evaluate(graph, settings, {}));
  ASSERT_EQ(evaluation.scorers_size(), 14);
  for (const v1::ScorerQuality& quality : evaluation.scorers()) {
    EXPECT_NEAR(quality.auc(), 0.5, 0.05) << quality.scorer();
    EXPECT_LT(quality.lists(0).recall(), 0.035) << quality.scorer();
  }

  // Nor may validation see any, as it would if a model had been trained on the hidden links.
  EXPECT_NEAR(TrainedOrfp(graph)->info().orfp().validation_auc(), 0.5, 0.05);
  EXPECT_LT(TrainedForAuto(graph)->info().ranker().validation_recall(), 0.035);
}

TEST(Evaluate, CrossValidatesOnEveryLinkOnce) {
  const Graph graph = GraphOf(PlantedLinks(), true);
  v1::EvaluationSettings settings;
  settings.set_folds(4);
  settings.add_scorers(v1::SCORER_ADAMIC_ADAR);
  const v1::Evaluation evaluation = Must(Evaluate(graph, settings, {}));
  EXPECT_EQ(evaluation.hidden_links(), graph.link_count());
  EXPECT_GT(evaluation.scorers(0).auc(), 0.85);
  EXPECT_GT(evaluation.scorers(0).auc_deviation(), 0);
  EXPECT_THAT(Evaluate(Graph(), settings, {}), FailsWith("CANNOT_TRAIN", "too few links"));
}

TEST(TrainModel, AFewLiveWritesAfterAnImportWithoutTimesDoNotCostTheRanker) {
  std::vector<NamedEdit> links = PlantedLinks();
  for (int i = 1; i <= 300; ++i) links[links.size() - i].time = 1'750'000'000 - i;
  const v1::ModelInfo info = TrainedForAuto(GraphOf(links))->info();
  EXPECT_EQ(info.ranker().scorer(), v1::SCORER_RANKER);
  EXPECT_EQ(info.ranker().forecast(), v1::FORECAST_MISSING_TENTH);
}

}  // namespace
}  // namespace linkrec
