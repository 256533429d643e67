#include "core/base/limits.h"
#include "core/engine/attribute_commands.h"
#include "core/recommend/list_query.h"
#include "tests/engine/engine_fixture.h"

#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

class EngineTest : public EngineFixture {
 protected:
  // Makes one random write, to the engine and to its twin.
  void WriteAtRandom(std::mt19937& random) {
    const std::string name = "g" + std::to_string(random() % 3);
    WriteResult result;
    if (!twins_.contains(name)) {
      twins_[name].undirected = random() % 2 == 0;
      result = Must(engine_->Write(CreateGraphCommand(name, twins_[name].undirected)));
    } else if (random() % 25 == 0) {
      twins_.erase(name);
      result = Must(engine_->Write(DeleteGraphCommand(name)));
    } else {
      const auto edits = random() % 10 == 0 ? BigBatch(random, twins_[name])
                                            : RandomEdits(random, 1 + random() % 20, 1500, 0.4);
      result = Must(Edit(edits, name));
      EXPECT_EQ(result.counts, twins_[name].Apply(edits));
    }
    EXPECT_EQ(result.revision, ++revision_);
  }

  // Splits the runs of the hubs, or empties most of them.
  static std::vector<NamedEdit> BigBatch(std::mt19937& random, const NaiveGraph& graph) {
    if (graph.Out("n0").size() < 600) return RandomEdits(random, 5000, 1500, 0.05);
    std::vector<NamedEdit> edits;
    for (const std::string& target : graph.Out("n0")) {
      if (random() % 10 != 0) edits.push_back({"n0", target, LinkEdit::kRemoval});
    }
    return edits;
  }

  void ExpectSameAsTwins() {
    EXPECT_EQ(engine_->catalog()->revision, revision_);
    EXPECT_EQ(engine_->catalog()->graphs.size(), twins_.size());
    for (const auto& [name, twin] : twins_) ExpectSameGraph(*Pin(name).graph, twin);
  }

  std::map<std::string, NaiveGraph> twins_;
  Revision revision_ = 0;
};

TEST_F(EngineTest, RandomWritesReopeningsAndPowerCutsAgreeWithTheNaiveTwin) {
  std::mt19937 random(11);
  for (int round = 0; round < 30 && !HasFailure(); ++round) {
    for (int i = random() % 20; i >= 0; --i) WriteAtRandom(random);
    ExpectSameAsTwins();
    round % 2 == 0 ? Reopen() : CutThePower();
    ExpectSameAsTwins();
  }
}

TEST_F(EngineTest, AfterAFailedSyncWritesAreRefusedAndReadsGoOn) {
  ASSERT_OK(Edit({{"a", "b"}}));
  disk_.FailSyncs(true);
  EXPECT_THAT(Edit({{"b", "c"}}), FailsWith("STORAGE_FAILED", "injected sync failure"));
  disk_.FailSyncs(false);
  EXPECT_THAT(Edit({{"c", "d"}}), FailsWith("STORAGE_FAILED", "restarted"));
  EXPECT_EQ(Pin().revision, 1);
  EXPECT_EQ(Pin().graph->link_count(), 1);

  CutThePower();
  EXPECT_EQ(Pin().graph->link_count(), 1);
  EXPECT_EQ(Must(Edit({{"c", "d"}})).revision, 2);
}

TEST_F(EngineTest, ARefusedCommandChangesNothing) {
  ASSERT_OK(Edit({{"a", "b"}}));
  EXPECT_THAT(engine_->Write(CreateGraphCommand("g")), FailsWith("GRAPH_EXISTS", "\"g\""));
  EXPECT_THAT(engine_->Write(DeleteGraphCommand("h")), FailsWith("GRAPH_NOT_FOUND", "\"h\""));
  EXPECT_THAT(Edit({{"a", "b", LinkEdit::kRemoval}}, "h"), FailsWith("GRAPH_NOT_FOUND", "\"h\""));
  EXPECT_THAT(engine_->Write(EditLinksCommand("g", BatchOf({{"b", "c"}}), true)),
              FailsWith("DIRECTION_MISMATCH", "is directed"));
  EXPECT_EQ(engine_->catalog()->revision, 1);
  EXPECT_EQ(engine_->catalog()->graphs.size(), 1);
}

TEST_F(EngineTest, AReadCanAskForARevision) {
  const Revision written = Must(Edit({{"a", "b"}})).revision;
  EXPECT_EQ(Must(engine_->Pin("g", written)).revision, written);
  EXPECT_THAT(engine_->Pin("g", written + 1), FailsWith("REVISION_NOT_REACHED", "min_revision"));
}

TEST_F(EngineTest, AViewOutlivesItsGraph) {
  ASSERT_OK(Edit({{"a", "b"}}));
  const View view = Pin();
  ASSERT_OK(engine_->Write(DeleteGraphCommand("g")));
  ASSERT_OK(Edit({{"x", "y"}}));
  EXPECT_EQ(view.graph->Name(0), "a");
  EXPECT_NE(Pin().key, view.key);
}

TEST_F(EngineTest, ADamagedModelIsSetAsideAndTheGraphIsServed) {
  ASSERT_OK(Edit({{"a", "b"}, {"b", "c"}}));
  const auto train = [&] {
    ModelKeeper& keeper = engine_->keeper();
    return keeper.jobs().Watch(Must(keeper.StartTraining("g", {})),
                               [](const v1::Job&) { return true; });
  };
  ASSERT_OK(train());
  CutThePower();
  ASSERT_NE(Pin().models.for_orfp, nullptr);

  const GraphKey key = Pin().key;
  engine_.reset();
  {
    const auto store = Must(Store::Open(folder_.path()));
    ASSERT_OK(store->ChangeModels(key, {Must(store->ReadModelIndex(key)), 1, "rubbish"}));
  }
  Reopen();
  EXPECT_EQ(Pin().models.for_orfp, nullptr);
  ASSERT_OK(train());
  EXPECT_EQ(Pin().models.for_orfp->info().version(), 4);
}

TEST_F(EngineTest, AnImportStaysDueForTrainingThroughARestartAndACancelledRun) {
  ASSERT_OK(engine_->Write(EditLinksCommand("g", BatchOf({{"a", "b"}, {"b", "c"}}), false)));
  engine_.reset();
  engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.auto_train = true}}));
  TrainingPlan endless;
  endless.orfp.set_sweeps(10'000);
  endless.orfp.set_centres(256);
  ModelKeeper& keeper = engine_->keeper();
  ASSERT_OK(keeper.jobs().Cancel(Must(keeper.StartTraining("g", endless))));
  ASSERT_TRUE(Eventually([&] { return Pin().models.for_orfp != nullptr; }));
  EXPECT_NE(Pin().models.for_auto, nullptr);
  EXPECT_LT(Pin().models.for_orfp->info().orfp().settings().centres(), 256);
}

// An engine that trains by itself, and has a first model.
class AutomaticTrainingTest : public EngineFixture {
 protected:
  void SetUp() override {
    Restart();
    Import(links_);
    ASSERT_EQ(SettledVersion(), 1);
  }

  void Restart() {
    engine_.reset();
    engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.auto_train = true}}));
  }

  void Import(const std::vector<NamedEdit>& links) {
    ASSERT_OK(engine_->Write(EditLinksCommand("g", BatchOf(links), false)));
  }
  void ImportMany(const std::string& fan) {
    std::vector<NamedEdit> links(150, {fan});
    for (size_t i = 0; i < links.size(); ++i) links[i].target = "n" + std::to_string(i);
    Import(links);
  }

  // The version behind auto, once the training that is due has been done. Each takes two versions.
  uint64_t SettledVersion() {
    engine_->keeper().TrainWhereDue();
    EXPECT_TRUE(Eventually([&] { return !engine_->keeper().IsTraining("g"); }));
    return engine_->keeper().shelf().Get(Pin().key)->index.auto_version();
  }

  std::vector<NamedEdit> links_ = PlantedLinks({.nodes = 80, .links = 400});
};

TEST_F(AutomaticTrainingTest, AnImportCountsLikeOtherEditsAndARollbackLastsUntilItIsLifted) {
  Import({{"one", "more"}});
  EXPECT_EQ(SettledVersion(), 1);
  ImportMany("first");
  EXPECT_EQ(SettledVersion(), 3);

  ASSERT_OK(engine_->sequencer().UseModel(Pin().key, 1));
  ImportMany("second");
  EXPECT_EQ(SettledVersion(), 1);
  Restart();
  EXPECT_EQ(SettledVersion(), 1);
  ASSERT_OK(engine_->sequencer().UseModel(Pin().key, 3));
  EXPECT_EQ(SettledVersion(), 5);
}

TEST_F(AutomaticTrainingTest, HidingABulkFollowerCallsForAModelWithoutIt) {
  ImportMany("spammer");
  ASSERT_EQ(SettledVersion(), 3);
  ASSERT_OK(engine_->Write(EditRulesCommand("g", {{RuleKind::kHidden, "spammer"}})));
  EXPECT_EQ(SettledVersion(), 5);
}

TEST_F(AutomaticTrainingTest, NewAttributesCallForAModelButNumbersDoNot) {
  const auto set_for_all = [&](const std::function<AttributeValues(int)>& values_of) {
    std::vector<AttributeEdit> edits;
    for (int node = 0; node < Planted().nodes; ++node)
      edits.push_back({"n" + std::to_string(node), {values_of(node % Planted().communities)}});
    ASSERT_OK(engine_->Write(EditAttributesCommand("g", edits)));
  };
  set_for_all([](int club) { return AttributeValues{"level", AttributeKind::kNumber, {}, club}; });
  EXPECT_EQ(SettledVersion(), 1);
  set_for_all([](int club) { return AttributeValues{"club", {}, {std::to_string(club)}}; });
  EXPECT_EQ(SettledVersion(), 3);
  Restart();
  EXPECT_EQ(SettledVersion(), 3);
  EXPECT_EQ(Pin().models.for_auto->info().graph_attributes(), Planted().nodes);
}

TEST_F(AutomaticTrainingTest, AnEmptiedGraphHasNoModel) {
  for (NamedEdit& link : links_) link.time = LinkEdit::kRemoval;
  ASSERT_OK(Edit(links_));
  EXPECT_EQ(Pin().models.for_auto, nullptr);
  EXPECT_EQ(Pin().models.for_orfp, nullptr);
}

TEST_F(AutomaticTrainingTest, ChosenSettingsAreKeptAndDefaultsAreNot) {
  TrainingPlan plan;
  plan.orfp.set_dimension(3);
  ModelKeeper& keeper = engine_->keeper();
  ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining("g", plan)),
                                [](const v1::Job&) { return true; }));
  ImportMany("fan");
  ASSERT_EQ(SettledVersion(), 5);
  const v1::ModelInfo orfp = Pin().models.for_orfp->info();
  EXPECT_EQ(orfp.version(), 6);
  EXPECT_EQ(orfp.orfp().chosen_settings().ShortDebugString(), "dimension: 3");
}

TEST_F(EngineTest, TheRankerIsServedWhileOrfpTrainsAndOrfpFollowsAfterARestart) {
  ASSERT_OK(Edit(PlantedLinks()));
  TrainingPlan endless;
  endless.orfp.set_sweeps(10'000);
  endless.orfp.set_centres(256);
  ASSERT_OK(engine_->keeper().StartTraining("g", endless));
  ASSERT_TRUE(Eventually([&] { return Pin().models.for_auto != nullptr; }));
  EXPECT_OK(Answerer::Choose(Pin(), Scorer::kRanker));
  EXPECT_EQ(Pin().models.for_orfp, nullptr);

  engine_.reset();
  engine_ = Must(Engine::Open({.data = folder_.path(), .models = {.auto_train = true}}));
  ASSERT_TRUE(Eventually([&] { return Pin().models.for_orfp != nullptr; }));
  EXPECT_EQ(Pin().models.for_auto->info().version(), 1);
}

class TimedRankerTest : public EngineFixture {
 protected:
  void Train(const std::vector<NamedEdit>& links) {
    ASSERT_OK(Edit(links));
    TrainingPlan plan;
    plan.orfp.set_sweeps(2);
    ModelKeeper& keeper = engine_->keeper();
    ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining("g", plan)),
                                  [](const v1::Job&) { return true; }));
  }

  std::vector<std::pair<NodeId, double>> Lists() {
    const View view = Pin();
    const Answerer answerer = Must(Answerer::Choose(view, Scorer::kRanker));
    std::vector<std::pair<NodeId, double>> lists;
    for (const char* user : {"n1", "n2", "stranger"}) {
      for (const Suggestion& item :
           RecommendTo(recommender_, view, answerer, user, {20}).suggestions)
        lists.emplace_back(item.node, item.estimate.score);
    }
    return lists;
  }

  Recommender recommender_;
};

TEST_F(TimedRankerTest, TheVeryNextReadIsTheSameAsAfterARestart) {
  Train(PlantedLinks({.timed = true}));
  std::vector<NamedEdit> import = PlantedLinks({.timed = true, .seed = 2});
  for (NamedEdit& link : import) link.time += 1'000'000;
  const std::vector<Command> writes = {
      EditLinksCommand("g", BatchOf({{"n300", "n301", 1'700'900'000}})),
      EditLinksCommand("g", BatchOf(import)),
      EditLinksCommand("g",
                       BatchOf({{import.back().source, import.back().target, LinkEdit::kRemoval}})),
      EditRulesCommand("g", {{RuleKind::kHidden, "n17"}}), DeleteNodesCommand("g", {"n18"})};
  for (const Command& write : writes) {
    const auto before = Lists();
    ASSERT_OK(engine_->Write(write));
    const auto at_once = Lists();
    EXPECT_NE(at_once, before);
    Reopen();
    EXPECT_EQ(Lists(), at_once);
  }
}

TEST_F(TimedRankerTest, AStoredTimeFarInTheFutureIsNotTheNewest) {
  std::vector<NamedEdit> links = PlantedLinks({.timed = true});
  const Time latest = links.back().time;
  links.push_back({"n1", "traveller", kMaxTime});
  Train(links);
  EXPECT_LE(Must(Answerer::Choose(Pin(), Scorer::kRanker)).profiles->recency()->links().TimeAt(0),
            latest);
  EXPECT_EQ(Pin().models.for_auto->info().graph_edits(), Pin().graph->edit_count());
}

}  // namespace
}  // namespace linkrec
