#include <ctime>

#include "core/recommend/list_query.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

// It has nothing to compress, so the files can be searched for it.
constexpr char kSecret[] = "Qz8xKvJ3wYp7";
constexpr Time kDay = 86'400;

class ErasureTest : public EngineFixture {
 protected:
  void OpenErasingWithin(int seconds) {
    engine_.reset();
    engine_ = Must(Engine::Open(
        {.data = folder_.path(), .env = disk_.env(), .erase_within_seconds = seconds}));
  }

  void Train(const std::string& graph = "g") {
    TrainingPlan plan;
    plan.orfp.set_sweeps(20);
    ModelKeeper& keeper = engine_->keeper();
    ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining(graph, plan)),
                                  [](const v1::Job&) { return true; }));
  }

  bool IsInFiles(const std::string& text) const {
    return std::ranges::any_of(ReadFiles(folder_.path()), [&](const auto& file) {
      return file.second.find(text) != std::string::npos;
    });
  }

  uint64_t Pending() const {
    uint64_t nodes = 0;
    for (const auto& [graph, pending] : engine_->pending_erasures()) nodes += pending.nodes;
    return nodes;
  }

  EditCounts WriteAt(Time time, Command command) {
    command.message.set_time(time);
    return Must(engine_->Write(std::move(command))).counts;
  }

  // Returns each suggestion's name and score, by both trained scorers.
  std::vector<std::pair<std::string, double>> Lists(const View& view, const std::string& user) {
    std::vector<std::pair<std::string, double>> lists;
    for (const Scorer scorer : {Scorer::kRanker, Scorer::kOrfp}) {
      const Answerer answerer = Must(Answerer::Choose(view, scorer));
      for (const Suggestion& item :
           RecommendTo(recommender_, view, answerer, user, {10}).suggestions)
        lists.emplace_back(view.graph->Name(item.node), item.estimate.score);
    }
    return lists;
  }

  View PinCaughtUp() {
    View view;
    EXPECT_TRUE(Eventually([&] {
      view = Pin();
      return view.models.for_orfp->HasCaughtUpWith(*view.public_graph);
    }));
    return view;
  }

  Recommender recommender_;
};

TEST_F(ErasureTest, ADeletionActsAtOnceAndWaitingCleansTheFilesAndTheModels) {
  ASSERT_OK(Edit({{kSecret, "n1"}, {"n2", kSecret}}));
  ASSERT_OK(Edit(PlantedLinks({.nodes = 640, .links = 5000})));
  Train();
  ASSERT_OK(engine_->Write(EditRulesCommand("g", {{RuleKind::kBlocked, "n5", kSecret}})));
  Reopen();
  const NodeId node = Pin().graph->Find(kSecret);

  EXPECT_EQ(Must(engine_->Write(DeleteNodesCommand("g", {kSecret}))).counts.removed, 1);
  EXPECT_EQ(Pin().graph->Find(kSecret), kNoNode);
  EXPECT_EQ(Pin().graph->rules(RuleKind::kBlocked).size(), 0);
  EXPECT_EQ(Pending(), 1);
  EXPECT_TRUE(IsInFiles(kSecret));

  ASSERT_OK(engine_->EraseNow("g"));
  EXPECT_EQ(Pending(), 0);
  EXPECT_FALSE(IsInFiles(kSecret));
  for (int run = 0; run < 2; ++run, Reopen()) {
    const ServedModels models = Pin().models;
    EXPECT_THAT(models.for_orfp->orfp().parameters().nodes, testing::Not(testing::Contains(node)));
    EXPECT_EQ(models.for_auto->ranker()->trust->codes[node], 0);
  }
}

TEST_F(ErasureTest, TheFilesAreCleanedUnaskedAfterAPowerCutAndAFullDisk) {
  ASSERT_OK(Edit({{kSecret, "a"}, {"b", "a"}, {"c", "a"}}));
  for (const char* node : {kSecret, "b"})
    ASSERT_OK(engine_->Write(DeleteNodesCommand("g", {node})));
  CutThePower();
  EXPECT_EQ(Pending(), 2);

  disk_.SetRoom(0);
  EXPECT_THAT(engine_->EraseNow("g"), FailsSaying("keeps trying"));
  OpenErasingWithin(2);
  EXPECT_EQ(Pending(), 2);
  disk_.SetRoom(FaultyDisk::kPlenty);
  ASSERT_TRUE(Eventually([&] { return Pending() == 0; }));
  engine_.reset();
  EXPECT_FALSE(IsInFiles(kSecret));
}

TEST_F(ErasureTest, ABackupDoesNotKeepWhatIsPending) {
  ASSERT_OK(Edit({{kSecret, "a"}}));
  ASSERT_OK(engine_->Write(DeleteNodesCommand("g", {kSecret})));
  ASSERT_OK(engine_->BackUp(Backups(folder_.path() / "backups"), 1, {}));
  EXPECT_FALSE(IsInFiles(kSecret));
}

TEST_F(ErasureTest, LateWritesAreSkippedAndCountedForThirtyDays) {
  const Time now = std::time(nullptr);
  ASSERT_OK(Edit({{"carol", "bob"}}));
  WriteAt(now, DeleteNodesCommand("g", {"carol", "never-seen"}));
  Reopen();
  const Command links = EditLinksCommand(
      "g",
      BatchOf({{"bob", "carol"}, {"never-seen", "bob"}, {"carol", "bob", LinkEdit::kUnfollow}}));
  EXPECT_EQ(WriteAt(now + 30 * kDay - 1, links), (EditCounts{.skipped = 3}));
  EXPECT_EQ(WriteAt(now, EditRulesCommand("g", {{RuleKind::kUnfollowed, "carol", "bob"},
                                                {RuleKind::kBlocked, "bob", "carol"},
                                                {RuleKind::kHidden, "carol"},
                                                {RuleKind::kHidden, "bob"}})),
            (EditCounts{.added = 1, .skipped = 3}));
  EXPECT_EQ(WriteAt(now, EditLinksCommand("g", BatchOf({{"x", "carol"}, {"y", "bob"}}), false)),
            (EditCounts{.added = 1, .skipped = 1}));
  EXPECT_EQ(Pin().graph->names().named_count(), 2);
  EXPECT_EQ(Must(Edit({{"carol", "bob"}}, "another")).counts.added, 1);
  EXPECT_EQ(WriteAt(now + 31 * kDay, links), (EditCounts{.added = 2, .unchanged = 1}));
}

TEST_F(ErasureTest, ManyErasedIdsAreAllRememberedAfterARestart) {
  ASSERT_OK(Edit({{"a", "b"}}));
  std::vector<NamedEdit> late;
  for (int round = 0; round < 6; ++round) {
    std::vector<std::string> ids;
    for (int i = 0; i < 10'000; ++i)
      late.push_back({ids.emplace_back(std::to_string(late.size())), "a"});
    ASSERT_OK(engine_->Write(DeleteNodesCommand("g", ids)));
    ids.resize(1000);
    ASSERT_OK(engine_->Write(FreeIdsCommand("g", ids)));
  }
  CutThePower();
  EXPECT_EQ(Must(Edit(late)).counts, (EditCounts{.added = 6000, .skipped = 54'000}));
}

TEST_F(ErasureTest, AFreedIdIsANewNode) {
  ASSERT_OK(Edit({{"carol", "bob"}}));
  ASSERT_OK(engine_->Write(EditRulesCommand("g", {{RuleKind::kHidden, "carol"}})));
  ASSERT_OK(DeleteAndErase("carol"));
  EXPECT_EQ(Must(engine_->Write(FreeIdsCommand("g", {"carol", "carol", "bob"}))).counts,
            (EditCounts{.removed = 1, .unchanged = 2}));
  EXPECT_THAT(engine_->pending_erasures(), testing::SizeIs(1)) << "its hash is still in the files";
  EXPECT_EQ(Must(Edit({{"bob", "carol"}})).counts.added, 1);
  const View view = Pin();
  EXPECT_TRUE(view.graph->IsVisible(view.graph->Find("carol")));
  EXPECT_EQ(view.graph->link_count(), 1);
}

TEST_F(ErasureTest, EndedDismissalsAndOldHashesGoByThemselves) {
  const Time now = std::time(nullptr);
  ASSERT_OK(Edit({{"a", "b"}, {"long-gone", "a"}, {"just-gone", "a"}}));
  WriteAt(now - 40 * kDay, DeleteNodesCommand("g", {"long-gone"}));
  WriteAt(now, DeleteNodesCommand("g", {"just-gone"}));
  WriteAt(now, EditRulesCommand("g", {{RuleKind::kDismissed, "a", kSecret, now - 1},
                                      {RuleKind::kDismissed, "b", "a", now + kDay},
                                      {RuleKind::kDismissed, "b", "c"}}));
  OpenErasingWithin(2);
  ASSERT_TRUE(Eventually([&] { return Pin().graph->Find(kSecret) == kNoNode && Pending() == 0; }));
  Reopen();
  EXPECT_EQ(Pin().graph->rules(RuleKind::kDismissed).size(), 2);
  EXPECT_EQ(engine_->catalog()->graphs.at("g").erased_ids->size(), 1);
  EXPECT_FALSE(IsInFiles(kSecret));
}

TEST_F(ErasureTest, ANewNodeInheritsNothingWithTheNumberOfADeletedOne) {
  ASSERT_OK(Edit(PlantedLinks({.nodes = 640, .links = 5000, .timed = true})));
  Train();
  for (int i = 0; i < 20; ++i) {
    const std::string leaver = "n" + std::to_string(i);
    const NodeId number = Pin().graph->Find(leaver);
    ASSERT_OK(engine_->Write(DeleteNodesCommand("g", {leaver})));
    // A rule gives it the number, and no link from which the model could learn.
    ASSERT_OK(engine_->Write(EditRulesCommand("g", {{RuleKind::kBlocked, "new" + leaver, "n99"}})));
    const View view = Pin();
    ASSERT_EQ(view.graph->Find("new" + leaver), number);
    const orfp::Model& orfp = view.models.for_orfp->orfp();
    EXPECT_TRUE(orfp.Features(number) == orfp.Features(kNoNode));
    const Answerer ranker = Must(Answerer::Choose(view, Scorer::kRanker));
    EXPECT_EQ(ranker.profiles->Earned(number), 0);
    EXPECT_EQ(ranker.profiles->recency()->Followed(number).latest_age, 1);
    EXPECT_EQ(ranker.model->ranker()->trust->WorthOfFollowBy(*view.graph, number), 0);
  }
}

TEST_F(ErasureTest, AnswersAfterChurnAreTheSameAfterARestart) {
  ASSERT_OK(Edit(PlantedLinks({.nodes = 640, .links = 5000, .timed = true})));
  Train();
  for (const bool erases : {false, true}) {
    for (int i = 0; i < 30; ++i) {
      const std::string leaver = "n" + std::to_string(erases ? 100 + i : 200 + i);
      ASSERT_OK(engine_->Write(DeleteNodesCommand("g", {leaver})));
      ASSERT_OK(Edit({{"after-" + leaver, "n1", 1'750'000'000}, {"n2", "after-" + leaver}}));
      if (i % 10 == 0) PinCaughtUp();
    }
    if (erases) {
      ASSERT_OK(engine_->EraseNow("g"));
    }
    const auto lists = [&] {
      const View view = PinCaughtUp();
      return std::tuple(Lists(view, "n1"), Lists(view, "n2"), Lists(view, "after-n200"));
    };
    const auto before = lists();
    Reopen();
    EXPECT_EQ(lists(), before);
  }
}

TEST_F(ErasureTest, CleaningAModelHardlyChangesItsAnswers) {
  ASSERT_OK(Edit(PlantedLinks({.nodes = 2000, .links = 10'000})));
  Train();
  constexpr int kNewcomers = 50;
  for (int i = 0; i < kNewcomers; ++i)
    ASSERT_OK(Edit({{"new" + std::to_string(i), "n" + std::to_string(i)}}));
  const View trained = Pin();
  const auto& parameters = trained.models.for_orfp->orfp().parameters();
  // The least connected nodes stand in for unknown ones, so the leaver is not one of those.
  const size_t busiest =
      std::ranges::max_element(parameters.digests, {}, &orfp::LinkDigest::degree) -
      parameters.digests.begin();
  ASSERT_OK(engine_->Write(
      DeleteNodesCommand("g", {std::string(trained.graph->Name(parameters.nodes[busiest]))})));
  const View before = PinCaughtUp();
  ASSERT_OK(engine_->EraseNow("g"));
  const View after = PinCaughtUp();
  int unchanged = 0;
  for (int i = 0; i < kNewcomers; ++i) {
    const NodeId node = after.graph->Find("new" + std::to_string(i));
    unchanged += before.models.for_orfp->orfp().Features(node) ==
                 after.models.for_orfp->orfp().Features(node);
  }
  // Only those change that had drawn the leaver as one of their 480 nodes without a link.
  EXPECT_GT(unchanged, kNewcomers / 2);
}

TEST_F(ErasureTest, AModelWhoseNodesAreAllGoneIsNotServedForThoseThatReplaceThem) {
  const std::vector<NamedEdit> links = PlantedLinks();
  ASSERT_OK(Edit(links));
  Train();
  std::vector<std::string> everyone;
  std::vector<NamedEdit> others;
  for (const NamedEdit& link : links) {
    everyone.insert(everyone.end(), {link.source, link.target});
    others.push_back({"other-" + link.source, "other-" + link.target});
  }
  ASSERT_OK(engine_->Write(DeleteNodesCommand("g", everyone)));
  ASSERT_OK(Edit(others));
  EXPECT_TRUE(Eventually([&] { return Pin().models == ServedModels(); }));
  ASSERT_OK(engine_->EraseNow("g"));
  Reopen();
  EXPECT_EQ(Pin().models, ServedModels());
}

TEST_F(ErasureTest, TrainingSeesTheLiveNodesAlone) {
  const std::vector<NamedEdit> links = PlantedLinks({.nodes = 640, .links = 5000});
  ASSERT_OK(Edit(links, "fresh"));
  // The first half of the links takes high numbers, and the second half those that come free.
  std::vector<NamedEdit> crowd(20'000);
  std::vector<std::string> leavers;
  for (NamedEdit& link : crowd)
    link = {leavers.emplace_back(std::to_string(leavers.size())), "hub"};
  leavers.emplace_back("hub");
  ASSERT_OK(Edit(crowd));
  ASSERT_OK(Edit({links.begin(), links.begin() + 300}));
  ASSERT_OK(engine_->Write(DeleteNodesCommand("g", leavers)));
  ASSERT_OK(Edit({links.begin() + 300, links.end()}));
  Train("fresh");
  Train("g");

  const auto positions = [&](const std::string& graph) {
    return Pin(graph).models.for_orfp->orfp().parameters().positions;
  };
  ASSERT_EQ(positions("g").cols(), positions("fresh").cols());
  EXPECT_TRUE(positions("g") == positions("fresh"));
  for (const char* user : {"n1", "n77", "stranger"}) {
    const auto lists = Lists(Pin("g"), user);
    const auto expected = Lists(Pin("fresh"), user);
    ASSERT_EQ(lists.size(), expected.size());
    // Sums are taken in the order of the nodes' numbers, which differs.
    for (size_t i = 0; i < lists.size(); ++i)
      EXPECT_NEAR(lists[i].second, expected[i].second, 0.01);
  }
}

}  // namespace
}  // namespace linkrec
