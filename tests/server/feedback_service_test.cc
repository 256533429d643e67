#include <ctime>

#include "tests/server/server_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;

Names NamesOf(const auto& list) {
  Names names;
  for (const v1::Suggestion& item : list.suggestions()) names.push_back(item.candidate());
  return names;
}

class FeedbackServiceTest : public ServerFixture {
 protected:
  FeedbackServiceTest() {
    EXPECT_OK(engine_->Write(EditLinksCommand("default", BatchOf(PlantedLinks()))));
  }

  v1::RecommendResponse List(const std::string& more = "", const std::string& node = "n1") {
    return Must(client_->Recommend(Proto{fmt::format("node: '{}' {}", node, more)}));
  }

  absl::StatusOr<v1::ReportShownResponse> Report(const std::string& token,
                                                 const std::string& more = "node: 'n1'") {
    return client_->ReportShown(Proto{fmt::format("lists {{list_token: '{}' {}}}", token, more)});
  }

  v1::ExplainResponse Explain(const std::string& candidate, const std::string& more = "") {
    return Must(client_->Explain(
        Proto{fmt::format("candidate: '{}' list {{node: 'n1' {}}}", candidate, more)}));
  }

  void Follow(const std::string& user, const std::string& account) {
    EXPECT_OK(engine_->Write(EditLinksCommand("default", BatchOf({{user, account}}))));
  }

  void Train(const std::string& request = "orfp_only: true orfp {sweeps: 2}") {
    EXPECT_OK(client_->Train(Proto{request}, [](const auto&) { return absl::OkStatus(); }));
  }

  absl::StatusOr<v1::StartExperimentResponse> Start(const std::string& second_arm,
                                                    const std::string& name = "trial") {
    return client_->StartExperiment(
        Proto{fmt::format("name: '{}' arms {{name: 'a'}} arms {{{}}}", name, second_arm)});
  }

  std::string UserOfArm(const std::string& arm) {
    for (int i = 0; i < 50; ++i) {
      if (std::string user = "n" + std::to_string(i); List("", user).arm() == arm) return user;
    }
    return "nobody has that arm";
  }
};

TEST_F(FeedbackServiceTest, APlainReadChangesNothingAndAReportMakesAccountsSink) {
  const v1::RecommendResponse first = List();
  EXPECT_EQ(TextOf<v1::RecommendResponse>(first), TextOf<v1::RecommendResponse>(List()));
  const std::string top = first.suggestions(0).candidate();
  RestartEverything();
  EXPECT_EQ(Must(Report(first.list_token(), "node: 'n1' shown {ids: '" + top + "'}")).recorded(),
            1);

  const v1::RecommendResponse second = List();
  EXPECT_EQ(second.suggestions(0).candidate(), first.suggestions(1).candidate());
  const v1::ExplainResponse sunk = Explain(top);
  EXPECT_GT(sunk.rank(), 1);
  EXPECT_EQ(sunk.showings_size(), 1);
  EXPECT_NEAR(sunk.suggestion().discount(), 0.6, 1e-4);
  EXPECT_EQ(sunk.suggestion().score(), first.suggestions(0).score());
  EXPECT_EQ(NamesOf(List("settings {discount: 0}")), NamesOf(first));
  EXPECT_THAT(TextOf(Report(first.list_token())), HasSubstr("recorded: 9 repeated: 1"));
}

TEST_F(FeedbackServiceTest, AccountsRecoverWithTime) {
  const v1::RecommendResponse first = List();
  const View view = Must(engine_->Pin("default"));
  const NodeId top = view.graph->Find(first.suggestions(0).candidate());
  const Time then = std::time(nullptr) - 21 * kSecondsADay;
  const ShownList shown{"n1", {.id = ListIdAt(then * 1'000'000), .items = {{{top, 1}, top}}}};
  Command command = RecordShownCommand("default", view.key, {&shown, 1});
  command.message.set_time(then);
  ASSERT_OK(engine_->Write(command));
  const v1::RecommendResponse later = List();
  EXPECT_EQ(NamesOf(later), NamesOf(first));
  EXPECT_NEAR(later.suggestions(0).discount(), 1 - std::pow(0.4, 1.0 / 8), 1e-3);
}

TEST_F(FeedbackServiceTest, ATokenIsOnlyGoodForItsOwnListUserAndGraph) {
  const std::string token = List().list_token();
  const auto refused = FailsWith("LIST_TOKEN_REFUSED", "lists[0].list_token");
  for (size_t i = 0; i < token.size(); ++i) {
    std::string forged = token;
    forged[i] = forged[i] == 'A' ? 'B' : 'A';
    EXPECT_THAT(Report(forged), refused) << i;
    EXPECT_THAT(Report(token.substr(0, i)), refused) << i;
  }
  EXPECT_THAT(Report(token, "node: 'n2'"), refused);
  EXPECT_THAT(Report(token, "node: 'n1' shown {ids: 'n1'}"),
              FailsWith("INVALID_FIELD", "lists[0].shown.ids: \"n1\" is not in that list"));
  EXPECT_EQ(Must(client_->GetResults({})).total().shown(), 0);
  ASSERT_OK(engine_->Write(DeleteGraphCommand("default")));
  ASSERT_OK(engine_->Write(EditLinksCommand("default", BatchOf(PlantedLinks()))));
  EXPECT_THAT(Report(token), refused);
}

TEST_F(FeedbackServiceTest, ResultsAreBrokenDownAndPagesGoOnCountingRanks) {
  const v1::RecommendResponse first = List("record: true screen: 'home'");
  const v1::RecommendResponse second = List(
      "record: true scorer: SCORER_JACCARD limit: 3 page_token: '" + first.next_page_token() + "'");
  ASSERT_OK(client_->FindSimilar(Proto{"node: 'n2' viewer: 'guest' limit: 1 record: true"}));
  Follow("n1", second.suggestions(0).candidate());
  ASSERT_OK(engine_->Write(EditRulesCommand(
      "default", {{RuleKind::kDismissed, "n1", first.suggestions(0).candidate()}})));

  const v1::GetResultsResponse results = Must(client_->GetResults({}));
  const auto rows = [](const auto& all) {
    Names texts;
    for (const v1::ResultRow& row : all) {
      texts.push_back(fmt::format("{} {} {} {}", row.name(), row.outcome().shown(),
                                  row.outcome().followed(), row.outcome().dismissed()));
    }
    return texts;
  };
  EXPECT_THAT(rows(results.by_model()), ElementsAre("pi 10 0 1", "jaccard 3 1 0", "similar 1 0 0"));
  EXPECT_THAT(rows(results.by_screen()), ElementsAre("home 10 0 1", "(none) 4 1 0"));
  EXPECT_THAT(rows(results.by_origin()), ElementsAre("network 14 1 1"));
  EXPECT_EQ(rows(results.by_rank()).front(), "1 2 0 1");
  EXPECT_EQ(rows(results.by_rank()).back(), "11-20 3 1 0");
  EXPECT_DOUBLE_EQ(results.total().rate(), 1.0 / 14);
  EXPECT_EQ(Must(client_->GetResults(Proto{"until: 1000000000"})).total().shown(), 0);
}

TEST_F(FeedbackServiceTest, SmallAccountsGetTheirSlotsByRequestOrPolicy) {
  Train("orfp {sweeps: 2}");
  const auto small_ranks = [&](const v1::RecommendResponse& list) {
    std::vector<int> ranks;
    for (int i = 0; i < list.suggestions_size(); ++i) {
      if (list.suggestions(i).origin() != v1::ORIGIN_SMALL) continue;
      ranks.push_back(i + 1);
      EXPECT_LE(Must(client_->GetNode(Proto{"node: '" + NamesOf(list)[i] + "'"})).in_degree(), 3);
    }
    return ranks;
  };
  EXPECT_THAT(small_ranks(List()), ElementsAre());
  for (const std::string scorer : {"RANKER", "PI", "ORFP", "POPULARITY"}) {
    for (const char* user : {"n1", "stranger"}) {
      EXPECT_THAT(small_ranks(List("settings {small_share: 0.2} scorer: SCORER_" + scorer, user)),
                  ElementsAre(5, 10))
          << scorer << " for " << user;
    }
  }
  ASSERT_OK(client_->SetListPolicy(Proto{"changes {settings {small_share: 0.25}}"}));
  const v1::RecommendResponse first = List("limit: 6");
  EXPECT_THAT(small_ranks(first), ElementsAre(4));
  EXPECT_THAT(small_ranks(List("limit: 6 page_token: '" + first.next_page_token() + "'")),
              ElementsAre(2, 6));
  EXPECT_THAT(small_ranks(List("settings {small_share: 0}")), ElementsAre());
  EXPECT_THAT(client_->Recommend(Proto{"node: 'n1' settings {small_share: nan}"}),
              FailsWith("INVALID_FIELD", "settings.small_share"));
}

TEST_F(FeedbackServiceTest, ThrowawayAccountsAndRingsGetFewOfTheSlots) {
  Train("orfp {sweeps: 2}");
  std::vector<NamedEdit> links;
  v1::BatchRecommendRequest request = Proto{"settings {small_share: 0.2}"};
  for (int i = 0; i < 300; ++i) {
    request.add_nodes("n" + std::to_string(i));
    links.push_back({fmt::format("fake{}", i / 20), request.nodes(i)});
    if (i / 15 != i % 15)
      links.push_back(
          {fmt::format("ring{}", i / 15), fmt::format("ring{}", i % 15), std::time(nullptr)});
  }
  ASSERT_OK(engine_->Write(EditLinksCommand("default", BatchOf(links))));
  for (const v1::Scorer scorer : {v1::SCORER_RANKER, v1::SCORER_PI, v1::SCORER_PI_ALL}) {
    request.set_scorer(scorer);
    std::map<char, int> slots;
    const v1::BatchRecommendResponse response = Must(client_->BatchRecommend(request));
    for (const auto& list : response.lists()) {
      for (const v1::Suggestion& item : list.suggestions())
        slots[item.candidate()[0]] += item.origin() == v1::ORIGIN_SMALL ? 1 : 0;
    }
    EXPECT_EQ(slots['r'], 0) << scorer;
    EXPECT_LT(slots['f'], 50) << scorer;
    EXPECT_EQ(slots['f'] + slots['n'], 600) << scorer;
  }
  std::string only = "settings {small_share: 1} only {";
  for (int i = 0; i < 20; ++i) only += fmt::format("ids: 'ring{}' ", i);
  EXPECT_THAT(TextOf<v1::RecommendResponse>(List(only + "}")), testing::Not(HasSubstr("SMALL")));
  EXPECT_TRUE(Explain("ring1").held_back());
}

TEST_F(FeedbackServiceTest, AnAccountWhoseLinksAreAllRecentIsSmall) {
  const Time now = std::time(nullptr);
  std::vector<NamedEdit> links = {{"n9", "older", now - 8 * kSecondsADay}};
  for (int i = 10; i < 20; ++i) {
    for (const char* account : {"new", "older"})
      links.push_back({"n" + std::to_string(i), account, now - kSecondsADay});
  }
  ASSERT_OK(engine_->Write(EditLinksCommand("default", BatchOf(links))));
  const std::string request = "scorer: SCORER_POPULARITY only {ids: 'new' ids: 'older'} ";
  EXPECT_THAT(NamesOf(List(request + "settings {small_share: 1}")), ElementsAre("new", "older"));
  EXPECT_THAT(NamesOf(List(request + "settings {small_share: 1 new_days: 0}")),
              ElementsAre("older", "new"));
}

TEST_F(FeedbackServiceTest, ARequestCanNameAnyStoredModelWhichFollowsTheGraph) {
  Train();
  const std::string first = TextOf<v1::RecommendResponse>(List("scorer: SCORER_ORFP"));
  Train("orfp_only: true orfp {sweeps: 2 seed: 9}");
  EXPECT_EQ(List("scorer: SCORER_ORFP").model_version(), 2);
  EXPECT_EQ(TextOf<v1::RecommendResponse>(List("model_version: 1")), first);

  const auto score = [&] {
    return Must(client_->Predict(Proto{"model_version: 1 pairs {source: 'new' target: 'n17'}"}))
        .predictions(0)
        .score();
  };
  const double unknown = score();
  Follow("new", "n1");
  EXPECT_TRUE(Eventually([&] { return score() != unknown; }));
  EXPECT_THAT(client_->Recommend(Proto{"node: 'n1' model_version: 3"}),
              FailsWith("MODEL_NOT_FOUND", "model_version: the graph has no stored model 3"));
  EXPECT_THAT(client_->Recommend(Proto{"node: 'n1' model_version: 1 scorer: SCORER_RANKER"}),
              FailsWith("MODEL_NOT_FOUND", "cannot answer as ranker"));
}

TEST_F(FeedbackServiceTest, AnExperimentKeepsItsModelsUntilItsWinnerIsServed) {
  Train();
  Train("orfp {sweeps: 2}");
  ASSERT_OK(Start("name: 'b' model_version: 1"));
  const std::string in_a = UserOfArm("a");
  const std::string in_b = UserOfArm("b");
  Train("orfp {sweeps: 2}");
  for (int i = 0; i < 4; ++i) Train();
  RestartEverything();
  EXPECT_EQ(List("", in_a).model_version(), 2);
  EXPECT_EQ(List("", in_b).model_version(), 1);
  const v1::RecommendResponse outside = List("scorer: SCORER_RANKER", in_a);
  EXPECT_EQ(outside.model_version(), 4);
  EXPECT_EQ(outside.arm(), "");

  ASSERT_OK(client_->StopExperiment(Proto{"name: 'trial' serve_arm: 'b'"}));
  const v1::RecommendResponse served = List("", in_a);
  EXPECT_EQ(served.scorer(), v1::SCORER_ORFP);
  EXPECT_EQ(served.model_version(), 1);
  EXPECT_EQ(served.experiment(), "");
}

TEST_F(FeedbackServiceTest, AnExperimentCountsUsersAndOnlyItsOwnLists) {
  ASSERT_OK(Start("name: 'b' scorer: SCORER_JACCARD settings {discount: 0}"));
  const std::string user = UserOfArm("b");
  const auto batch = Must(client_->BatchRecommend(Proto{"record: true nodes: '" + user + "'"}));
  EXPECT_EQ(batch.lists(0).arm(), "b");
  EXPECT_EQ(batch.lists(0).scorer(), v1::SCORER_JACCARD);
  const Names again = NamesOf(List("record: true settings {new_days: 1}", user));
  EXPECT_EQ(again, NamesOf(batch.lists(0)));
  Follow(user, again[0]);
  EXPECT_EQ(List("record: true limit: 1 settings {discount: 0.9}", user).arm(), "");

  const v1::Experiment stopped =
      Must(client_->StopExperiment(Proto{"name: 'trial' serve_arm: 'b'"})).experiment();
  Follow(user, again[9]);
  const v1::ArmReport arm = Must(client_->ListExperiments({})).experiments(0).arms(1);
  EXPECT_EQ(arm.DebugString(), stopped.arms(1).DebugString());
  EXPECT_EQ(arm.users(), 1);
  EXPECT_EQ(arm.outcome().shown(), 20);
  EXPECT_EQ(arm.follows_per_user(), 1);
  EXPECT_EQ(arm.finding(), v1::FINDING_TOO_EARLY);
  EXPECT_EQ(Must(client_->GetListPolicy({})).policy().ShortDebugString(),
            "scorer: SCORER_JACCARD settings { discount: 0 }");
  EXPECT_EQ(List().scorer(), v1::SCORER_JACCARD);
  EXPECT_THAT(client_->StopExperiment(Proto{"name: 'trial' serve_arm: 'a'"}),
              FailsWith("INVALID_FIELD", "has been served already"));
}

TEST_F(FeedbackServiceTest, AnExperimentThatCannotRunIsRefused) {
  EXPECT_THAT(Start("name: 'a'"), FailsWith("INVALID_FIELD", "arms[1].name"));
  EXPECT_THAT(Start("name: 'b' model_version: 7"), FailsWith("MODEL_NOT_FOUND", "arms[1].model_"));
  EXPECT_THAT(Start("name: 'b'", "<b>"), FailsWith("INVALID_FIELD", "name"));
  EXPECT_THAT(client_->StopExperiment(Proto{"name: 'trial'"}),
              FailsWith("EXPERIMENT_NOT_FOUND", ""));
  ASSERT_OK(Start("name: 'b'"));
  EXPECT_THAT(Start("name: 'b'", "other"), FailsWith("EXPERIMENT_EXISTS", "is running"));
  ASSERT_OK(client_->StopExperiment(Proto{"name: 'trial'"}));
  EXPECT_THAT(Start("name: 'b'"), FailsWith("EXPERIMENT_EXISTS", "an earlier experiment"));
}

TEST_F(FeedbackServiceTest, TheDiscountIsLearnedByHandOrUnaskedAndThePolicyOverrulesIt) {
  // Each user follows an account that is new in their second list.
  const auto visit_twice = [&](int i) {
    const std::string user = "n" + std::to_string(i);
    List("record: true", user);
    const v1::RecommendResponse list = List("record: true", user);
    const auto fresh = std::ranges::find(list.suggestions(), 0U, &v1::Suggestion::times_shown);
    Follow(user, fresh->candidate());
  };
  for (int i = 0; i < 300; ++i) visit_twice(i);
  ASSERT_OK(Start("name: 'b' settings {discount: 0}"));
  Train("orfp {sweeps: 2}");
  EXPECT_FALSE(Must(client_->GetListPolicy({})).has_learned()) << "it is under test";
  ASSERT_OK(client_->StopExperiment(Proto{"name: 'trial'"}));
  Train("orfp {sweeps: 2}");
  const v1::GetListPolicyResponse policy = Must(client_->GetListPolicy({}));
  EXPECT_GT(policy.learned().discount(), 0.7);
  EXPECT_EQ(policy.in_force().settings().discount(), policy.learned().discount());

  for (int i = 300; i < 400; ++i) visit_twice(i);
  RestartEverything(/*auto_train=*/true);
  EXPECT_TRUE(Eventually(
      [&] {
        return Must(client_->GetListPolicy({})).learned().follows() > policy.learned().follows();
      },
      std::chrono::seconds(120)));
  ASSERT_OK(client_->SetListPolicy(Proto{"changes {settings {discount: 0.1}}"}));
  EXPECT_EQ(Must(client_->GetListPolicy({})).in_force().settings().discount(), 0.1);
}

TEST_F(FeedbackServiceTest, ExplainNamesEachObstacleOrThePlaceAndItsSignals) {
  Train("orfp {sweeps: 2}");
  Follow("island", "shore");
  const v1::RecommendResponse list = List("limit: 12");
  const v1::ExplainResponse best = Explain(list.suggestions(0).candidate());
  EXPECT_EQ(best.standing(), v1::STANDING_OFFERED);
  EXPECT_EQ(best.suggestion().DebugString(), list.suggestions(0).DebugString());
  ASSERT_GT(best.influences_size(), 0);
  EXPECT_GT(best.influences(0).effect(), 0);
  const std::string lower = list.suggestions(11).candidate();
  EXPECT_EQ(Explain(lower).standing(), v1::STANDING_RANKED_LOWER);
  EXPECT_EQ(Explain(lower).rank(), 12);
  EXPECT_EQ(Explain("island").standing(), v1::STANDING_NO_CANDIDATE);
  EXPECT_EQ(Explain("nobody").obstacles(0).kind(), v1::OBSTACLE_KIND_UNKNOWN_ACCOUNT);

  ASSERT_OK(engine_->Write(
      EditRulesCommand("default", {{.kind = RuleKind::kHidden, .node = lower, .text = "dormant"},
                                   {RuleKind::kBlocked, lower, "n1"},
                                   {RuleKind::kDismissed, "n1", lower, 9'000'000'000}})));
  EXPECT_THAT(TextOf<v1::ExplainResponse>(Explain(lower, "exclude: '" + lower + "'")),
              HasSubstr("obstacles { kind: OBSTACLE_KIND_HIDDEN texts: \"dormant\" } "
                        "obstacles { kind: OBSTACLE_KIND_BLOCKS_USER } "
                        "obstacles { kind: OBSTACLE_KIND_DISMISSED until: 9000000000 } "
                        "obstacles { kind: OBSTACLE_KIND_EXCLUDED }"));
}

TEST_F(FeedbackServiceTest, EvaluationWeighsTheSlotsForSmallAccounts) {
  v1::RoomStudy room;
  ASSERT_OK(client_->Evaluate(Proto{"settings {scorers: SCORER_AUTO list {small_share: 0.5}}"},
                              [&](const v1::EvaluateResponse& message) {
                                room = message.job().evaluation().room();
                                return absl::OkStatus();
                              }));
  ASSERT_EQ(room.trials_size(), 5);
  EXPECT_EQ(room.trials(0).recall_margin(), 0);
  EXPECT_GE(room.trials(4).small_slots(), 0.5);
  EXPECT_LT(room.trials(0).small_slots(), 0.3);
  EXPECT_LT(room.trials(4).recall(), room.trials(0).recall());
}

}  // namespace
}  // namespace linkrec
