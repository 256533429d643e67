// These tests are also the ones that run under ThreadSanitizer.

#include <atomic>
#include <ctime>
#include <latch>
#include <thread>

#include "core/recommend/list_query.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using ConcurrencyTest = EngineFixture;

// Each write adds a new fan of the hub and moves the link of "mover" to it, so the revision alone
// says what a reader must see.
void ExpectWholeRevision(const View& view, Recommender& recommender) {
  const Graph& graph = *view.graph;
  const std::string newest = "fan" + std::to_string(view.revision);
  ASSERT_EQ(graph.link_count(), view.revision + 1);
  ASSERT_EQ(graph.InDegree(graph.Find("hub")), view.revision);
  ASSERT_EQ(graph.OutDegree(graph.Find("mover")), 1);
  ASSERT_TRUE(graph.HasLink(graph.Find("mover"), graph.Find(newest)));
  for (const Scorer scorer : {Scorer::kPi, Scorer::kPiAll, Scorer::kPopularity}) {
    ASSERT_EQ(graph.Name(recommender.TopNodes(graph, {scorer}, graph.Find("mover"), 10).at(0)),
              "hub");
  }
}

TEST_F(ConcurrencyTest, ReadersRacingTheWriterSeeWholeRevisionsInOrder) {
  const auto write = [&](int number) {
    const std::string fan = "fan" + std::to_string(number);
    return Edit({{"mover", "fan" + std::to_string(number - 1), LinkEdit::kRemoval},
                 {fan, "hub"},
                 {"mover", fan}});
  };
  ASSERT_OK(write(1));
  Recommender recommender;
  std::atomic<bool> done = false;
  const auto read = [&] {
    View held = Pin();
    do {
      const View view = Pin();
      EXPECT_GE(view.revision, held.revision);
      ExpectWholeRevision(view, recommender);
      ExpectWholeRevision(held, recommender);
      if (view.revision > held.revision + 50) held = view;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    } while (!done && !HasFailure());
  };
  std::vector<std::jthread> readers(6);
  for (std::jthread& reader : readers) reader = std::jthread(read);
  for (int number = 2; number <= 1200; ++number) EXPECT_OK(write(number));
  done = true;
}

TEST_F(ConcurrencyTest, AWriteIsNeitherSeenNorAnsweredBeforeItsSync) {
  ASSERT_OK(Edit({{"a", "b"}}));
  disk_.HoldSyncs(true);
  std::atomic<bool> answered = false;
  std::jthread writer([&] { answered = Edit({{"b", "c"}}).ok(); });
  disk_.WaitForHeldSync();
  EXPECT_EQ(Pin().graph->link_count(), 1);
  EXPECT_FALSE(answered);
  disk_.HoldSyncs(false);
  writer.join();
  EXPECT_TRUE(answered);
  EXPECT_EQ(Pin().graph->link_count(), 2);
}

TEST_F(ConcurrencyTest, WaitingWritesShareASyncAndEachSeesItsOwn) {
  constexpr int kWriters = 16;
  constexpr int kWrites = 25;
  std::vector<Revision> revisions(kWriters * kWrites);
  std::latch started(kWriters);
  const auto write = [&](int writer) {
    started.count_down();
    for (int i = writer * kWrites; i < (writer + 1) * kWrites; ++i) {
      const std::string name = std::to_string(i);
      revisions[i] = Must(Edit({{name, "hub"}})).revision;
      EXPECT_NE(Must(engine_->Pin("g", revisions[i])).graph->Find(name), kNoNode);
    }
  };
  disk_.HoldSyncs(true);
  std::vector<std::jthread> writers(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) writers[writer] = std::jthread(write, writer);
  started.wait();
  disk_.HoldSyncs(false);
  writers.clear();

  EXPECT_EQ(std::set(revisions.begin(), revisions.end()).size(), revisions.size());
  EXPECT_LT(disk_.log_syncs(), kWriters * kWrites);
  CutThePower();
  EXPECT_EQ(Pin().graph->link_count(), kWriters * kWrites);
}

TEST_F(ConcurrencyTest, ModelsAreTrainedFoldedInAndSwappedUnderReadersAndWriters) {
  ASSERT_OK(Edit(PlantedLinks({.timed = true})));
  Recommender recommender;
  std::atomic<bool> done = false;
  const std::jthread user([&] {
    for (int i = 0; !done; ++i) {
      EXPECT_OK(
          Edit({{"new" + std::to_string(i % 50), "n" + std::to_string(i % 7), 1'750'000'000}}));
      const View view = Pin();
      const Answerer answerer = Must(Answerer::Choose(view, Scorer::kAuto));
      EXPECT_EQ(recommender.TopNodes(*view.graph, answerer, view.graph->Find("new0"), 10).size(),
                10);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  });
  TrainingPlan plan;
  plan.orfp.set_sweeps(5);
  ModelKeeper& keeper = engine_->keeper();
  for (const bool orfp_only : {false, true}) {
    plan.orfp_only = orfp_only;
    EXPECT_OK(keeper.jobs().Watch(Must(keeper.StartTraining("g", plan)),
                                  [](const v1::Job&) { return true; }));
  }
  EXPECT_OK(engine_->sequencer().UseModel(Pin().key, 1));
  const auto rolled_back = Pin().models.for_auto;
  EXPECT_NE(rolled_back->ranker(), nullptr);
  EXPECT_TRUE(Eventually([&] { return Pin().models.for_auto != rolled_back; }));
  done = true;
}

TEST_F(ConcurrencyTest, NodesComeAndGoAndAreErasedUnderReadersAndTraining) {
  ASSERT_OK(Edit(PlantedLinks({.nodes = 240, .links = 2400, .timed = true})));
  const auto train = [&] {
    TrainingPlan plan;
    plan.orfp.set_sweeps(5);
    ModelKeeper& keeper = engine_->keeper();
    EXPECT_OK(keeper.jobs().Watch(Must(keeper.StartTraining("g", plan)),
                                  [](const v1::Job&) { return true; }));
  };
  train();
  ASSERT_OK(Answerer::Choose(Pin(), Scorer::kRanker));
  Recommender recommender;
  // Both record their lists. One of them keeps to the first model, also once that is replaced.
  const auto read = [&](const std::stop_token& stop, const std::string& user, bool names_model) {
    for (uint64_t lists = 0; !stop.stop_requested(); ++lists) {
      const View view = names_model ? Must(engine_->WithModel(Pin(), 1)) : Pin();
      const Answerer answerer = Must(Answerer::Choose(view, Scorer::kAuto));
      const Time now = std::time(nullptr);
      const ExplainedList list = RecommendTo(recommender, view, answerer, user,
                                             {.length = 10, .restrictions = {.now = now}});
      for (const Suggestion& item : list.suggestions) EXPECT_TRUE(view.graph->IsMember(item.node));
      const ShownList shown{user,
                            {.id = ListIdAt(now * 1'000'000 + lists),
                             .items = ItemsOf(*view.graph, list.suggestions)}};
      EXPECT_OK(engine_->Write(RecordShownCommand("g", view.key, {&shown, 1})));
      // Training has a low priority, and needs these pauses under a sanitizer.
      std::this_thread::sleep_for(std::chrono::milliseconds(40));
    }
  };
  const std::jthread first_reader(read, "n0", false);
  const std::jthread second_reader(read, "n2", true);
  {
    const std::jthread trainer(train);
    for (int i = 100; i < 200; ++i) {
      const std::string leaver = "n" + std::to_string(i);
      EXPECT_OK(i % 20 == 0 ? DeleteAndErase(leaver)
                            : engine_->Write(DeleteNodesCommand("g", {leaver})).status());
      EXPECT_OK(Edit({{"after-" + leaver, "n1", 1'750'000'000}}));
    }
  }
  ASSERT_OK(engine_->EraseNow("g"));
  EXPECT_THAT(engine_->pending_erasures(), testing::IsEmpty());
  EXPECT_EQ(Pin().models.for_auto->info().version(), 3);
}

}  // namespace
}  // namespace linkrec
