// These tests are also the ones that run under ThreadSanitizer.

#include <atomic>
#include <latch>
#include <thread>

#include "core/engine/recommender.h"
#include "tests/engine/engine_fixture.h"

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
    ASSERT_EQ(graph.Name(recommender.Recommend(view, scorer, "mover", {}).at(0).node), "hub");
  }
  ASSERT_EQ(Recommender::Predict(view, Scorer::kPopularity, "mover", "hub").score, view.revision);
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

}  // namespace
}  // namespace linkrec
