#include "tests/server/server_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

constexpr char kQuick[] = "orfp_only: true orfp {sweeps: 10}";
constexpr char kEndless[] = "orfp_only: true orfp {sweeps: 10000 centres: 256 zero_links: 20}";

class ModelServiceTest : public ServerFixture {
 protected:
  ModelServiceTest() {
    EXPECT_OK(engine_->Write(EditLinksCommand("default", BatchOf(PlantedLinks()))));
  }

  absl::StatusOr<v1::Job> Train(const std::string& request) {
    v1::Job job;
    LINKREC_RETURN_IF_ERROR(client_->Train(Proto{request}, [&](const v1::TrainResponse& message) {
      EXPECT_GE(message.job().done(), job.done());
      job = message.job();
      return absl::OkStatus();
    }));
    return job;
  }

  // Leaves as soon as the job runs.
  void StartTraining(const std::string& request) {
    EXPECT_THAT(client_->Train(Proto{request},
                               [](const v1::TrainResponse& message) {
                                 return message.job().state() == v1::JOB_STATE_WAITING
                                            ? absl::OkStatus()
                                            : absl::AbortedError("left");
                               }),
                FailsSaying("left"));
  }

  absl::Status Await(uint64_t id) {
    return client_->WatchJob(Proto{fmt::format("id: {}", id)},
                             [](const auto&) { return absl::OkStatus(); });
  }

  std::string OrfpList(const std::string& node = "n1") {
    return TextOf(client_->Recommend(Proto{"scorer: SCORER_ORFP node: '" + node + "'"}));
  }

  std::string Versions() {
    const v1::ModelIndex index = Must(client_->ListModels({})).index();
    std::string versions;
    for (const v1::ModelInfo& model : index.models()) versions += std::to_string(model.version());
    return fmt::format("{} orfp {} auto {}", versions, index.orfp_version(), index.auto_version());
  }
};

TEST_F(ModelServiceTest, OrfpAnswersOnceTrainedAndSaysHowBefore) {
  EXPECT_THAT(client_->Recommend(Proto{"node: 'n1' scorer: SCORER_ORFP"}),
              FailsWith("MODEL_NOT_FOUND", "linkrec train orfp"));
  const v1::ModelInfo model = Must(Train(kQuick)).model();
  EXPECT_EQ(model.graph_revision(), 1);
  EXPECT_GT(model.orfp().settings().dimension(), 0);
  EXPECT_GT(model.orfp().validation_auc(), 0.8);
  EXPECT_GT(model.orfp().zero_links_drawn(), model.orfp().kept_by_connections());

  const auto reply = Must(client_->Recommend(Proto{"node: 'n1' scorer: SCORER_ORFP"}));
  EXPECT_EQ(reply.model_version(), 1);
  EXPECT_EQ(reply.suggestions(0).origin(), v1::ORIGIN_MODEL);
  EXPECT_GT(reply.suggestions(0).model_probability(), 0);
  EXPECT_FALSE(reply.suggestions(0).has_probability());
  EXPECT_EQ(Must(client_->Recommend(Proto{"node: 'n1'"})).scorer(), v1::SCORER_PI);
}

TEST_F(ModelServiceTest, AutoBecomesTheRankerAndOutlivesNewerOrfpModels) {
  EXPECT_FALSE(Must(client_->Predict(Proto{"pairs {source: 'n1' target: 'n2'}"}))
                   .predictions(0)
                   .has_probability());
  const v1::Job job = Must(Train("orfp {sweeps: 10}"));
  EXPECT_EQ(std::pair(job.model().version(), job.orfp_version()), std::pair(1UL, 2UL));
  EXPECT_EQ(job.model().orfp().settings().sweeps(), 10);
  const auto list = Must(client_->Recommend(Proto{"node: 'n1'"}));
  EXPECT_EQ(list.scorer(), v1::SCORER_RANKER);
  EXPECT_EQ(list.forecast(), v1::FORECAST_MISSING_TENTH);
  const auto pairs =
      Must(client_->Predict(Proto{fmt::format("pairs: [{{source: 'x' target: 'y'}}, {{source: 'n1' "
                                              "target: '{}'}}, {{source: 'x' target: 'x'}}]",
                                              list.suggestions(3).candidate())}));
  EXPECT_GT(pairs.predictions(0).probability(), 0);
  EXPECT_EQ(pairs.predictions(1).probability(), list.suggestions(3).probability());
  EXPECT_EQ(pairs.predictions(2).probability(), 0);

  for (int i = 0; i < 6; ++i) ASSERT_OK(Train(kQuick));
  EXPECT_EQ(Versions(), "145678 orfp 8 auto 1");
  EXPECT_EQ(TextOf(client_->Recommend(Proto{"node: 'n1'"})), TextOf<v1::RecommendResponse>(list));
}

TEST_F(ModelServiceTest, RollsBackToAStoredModel) {
  ASSERT_OK(Train(kQuick));
  const std::string first = OrfpList();
  ASSERT_OK(Train("orfp_only: true orfp {sweeps: 10 dimension: 3}"));
  EXPECT_NE(OrfpList(), first);
  ASSERT_OK(client_->UseModel(Proto{"version: 1"}));
  EXPECT_EQ(OrfpList(), first);
  EXPECT_EQ(Versions(), "12 orfp 1 auto 0");
  EXPECT_THAT(client_->UseModel(Proto{"version: 3"}), FailsWith("MODEL_NOT_FOUND", "version"));
}

TEST_F(ModelServiceTest, AJobOutlivesItsClientStallsNothingAndCanBeCancelled) {
  ASSERT_OK(Train(kQuick));
  StartTraining(kEndless);
  Add("ab");
  EXPECT_THAT(OrfpList(), testing::HasSubstr("revision: 2 scorer: SCORER_ORFP model_version: 1"));
  EXPECT_TRUE(Must(client_->GetStats({})).training());
  EXPECT_EQ(Must(client_->ListJobs({})).jobs(1).state(), v1::JOB_STATE_RUNNING);

  ASSERT_OK(client_->CancelJob(Proto{"id: 2"}));
  EXPECT_THAT(Await(2), FailsSaying("job 2 was cancelled"));
  EXPECT_EQ(Versions(), "1 orfp 1 auto 0");
  EXPECT_THAT(Await(9), FailsWith("JOB_NOT_FOUND", "id"));

  StartTraining("orfp_only: true");
  EXPECT_OK(Await(3));
  EXPECT_EQ(Versions(), "12 orfp 2 auto 0");
}

TEST_F(ModelServiceTest, DeletingAGraphEndsItsJobsAndItsModels) {
  ASSERT_OK(Train(kQuick));
  StartTraining(kEndless);
  ASSERT_OK(client_->DeleteGraph(Proto{"graph: 'default'"}));
  EXPECT_TRUE(absl::IsCancelled(Await(2)));
  Add("ab");
  EXPECT_EQ(Versions(), " orfp 0 auto 0");
}

TEST_F(ModelServiceTest, AFailedRunLeavesTheLastGoodModel) {
  ASSERT_OK(Train(kQuick));
  std::vector<NamedEdit> links = PlantedLinks();
  for (NamedEdit& link : links) link.time = LinkEdit::kRemoval;
  ASSERT_OK(engine_->Write(EditLinksCommand("default", BatchOf(links))));
  EXPECT_THAT(Train(kQuick), FailsWith("CANNOT_TRAIN", "no links"));
  EXPECT_THAT(Must(Train("")).stage(), testing::HasSubstr("nothing to learn"));
  // It is served again once the graph has links.
  ASSERT_OK(engine_->Write(EditLinksCommand("default", BatchOf(PlantedLinks()))));
  EXPECT_THAT(OrfpList(), testing::HasSubstr("model_version: 1"));
}

TEST_F(ModelServiceTest, ANewNodeIsFoldedInByItself) {
  ASSERT_OK(Train("orfp_only: true"));
  const auto score = [&](const char* target) {
    return Must(client_->Predict(Proto{fmt::format(
                    "scorer: SCORER_ORFP pairs {{source: 'new' target: '{}'}}", target)}))
        .predictions(0)
        .score();
  };
  const double unknown = score("n67");
  ASSERT_OK(engine_->Write(
      EditLinksCommand("default", BatchOf({{"new", "n3"}, {"new", "n19"}, {"n35", "new"}}))));
  ASSERT_TRUE(Eventually([&] { return score("n67") != unknown; }));
  EXPECT_GT(score("n67"), score("n68") + 1);
}

TEST_F(ModelServiceTest, AnEvaluationChangesNothingAndEndsWithItsCaller) {
  v1::Evaluation evaluation;
  ASSERT_OK(client_->Evaluate(
      Proto{"settings {scorers: [SCORER_ORFP, SCORER_PI] folds: 5 runs: 2 orfp {sweeps: 10}}"},
      [&](const v1::EvaluateResponse& message) {
        evaluation = message.job().evaluation();
        return absl::OkStatus();
      }));
  EXPECT_EQ(evaluation.runs(), 2);
  EXPECT_GT(evaluation.scorers(0).auc(), 0.8);
  EXPECT_EQ(Versions(), " orfp 0 auto 0");
  EXPECT_EQ(Must(client_->GetStats({})).revision(), 1);

  EXPECT_THAT(client_->Evaluate(Proto{"settings {folds: 100 orfp {sweeps: 10000}}"},
                                [](const auto&) { return absl::AbortedError("left"); }),
              FailsSaying("left"));
  EXPECT_TRUE(absl::IsCancelled(Await(2)));
}

TEST_F(ModelServiceTest, RefusesSettingsOutOfRange) {
  EXPECT_THAT(Train("orfp {dimension: 1000000}"), FailsWith("LIMIT_EXCEEDED", "orfp.dimension: "));
  EXPECT_THAT(Train("orfp {gamma: nan}"), FailsWith("INVALID_FIELD", "orfp.gamma: "));
  EXPECT_THAT(Train("graph: 'other'"), FailsWith("GRAPH_NOT_FOUND", "other"));
  EXPECT_THAT(
      client_->Evaluate(Proto{"settings {folds: 1}"}, [](const auto&) { return absl::OkStatus(); }),
      FailsWith("INVALID_FIELD", "settings.folds: "));
}

TEST_F(ModelServiceTest, RefusesTestLinksThatCannotBeMeasured) {
  const auto evaluate = [&](const std::string& settings) {
    return client_->Evaluate(Proto{"settings {scorers: SCORER_PI " + settings + "}"},
                             [](const auto&) { return absl::OkStatus(); });
  };
  EXPECT_OK(evaluate("test_links {source: 'n1' target: 'n2'}"));
  EXPECT_THAT(evaluate("test_links {source: 'n1' target: 'n2'} folds: 2"),
              FailsWith("INVALID_FIELD", "settings.test_links: "));
  EXPECT_THAT(evaluate("test_links {source: 'n1' target: 'n1'}"),
              FailsWith("SELF_LINK", "settings.test_links[0].target: "));
  EXPECT_THAT(evaluate("test_links [{source: 'a' target: 'b' time: 1}, {source: 'b' target: 'c'}]"),
              FailsWith("INVALID_FIELD", "settings.test_links[1].time: "));
  EXPECT_THAT(evaluate("test_links {source: 'n1' target: 'unknown'}"),
              FailsWith("CANNOT_TRAIN", "none joins two nodes"));
}

}  // namespace
}  // namespace linkrec
