#include <future>

#include "core/base/parallel.h"
#include "server/access/admission.h"
#include "tests/server/server_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

using OverloadTest = ServerFixture;

TEST(Admission, LetsFewRunAndFewWaitAndDropsThoseWhoHaveLeft) {
  Admission admission(1);
  const auto never = [] { return false; };
  std::vector<Admission::Ticket> running;
  while (running.size() < ScoringThreads())
    running.push_back(Must(admission.Enter(Queue::kList, never)));
  EXPECT_TRUE(absl::IsCancelled(admission.Enter(Queue::kList, [] { return true; }).status()));

  std::atomic<bool> waits = false;
  auto waiter = std::async(std::launch::async, [&] {
    return admission.Enter(Queue::kList, [&] {
      waits = true;
      return false;
    });
  });
  ASSERT_TRUE(Eventually([&] { return waits.load(); }));
  EXPECT_THAT(admission.Enter(Queue::kList, never), FailsWith("OVERLOADED", "too many"));
  EXPECT_OK(admission.Enter(Queue::kBulk, never));
  running.pop_back();
  EXPECT_OK(waiter.get());
  EXPECT_OK(admission.Enter(Queue::kList, never));
}

TEST_F(OverloadTest, WritesBehindAStuckDiskAreRefusedWhileHealthAndReadsAnswer) {
  Restart({.most_waiting = 4});
  Add("ab");
  disk_.HoldSyncs(true);
  const v1::WriteLinksRequest write = Proto{R"(mutations { add { source: "b" target: "c" } })"};
  std::atomic<int> refused = 0;
  {
    std::array<std::jthread, 10> writers;
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        refused += HasReason(client_->WriteLinks(write).status(), Reason::kOverloaded) ? 1 : 0;
      });
    }
    EXPECT_TRUE(Eventually([&] { return refused == 6; }));
    EXPECT_OK(client_->Health());
    EXPECT_OK(client_->Recommend(Proto{R"(node: "a")"}));
    disk_.HoldSyncs(false);
  }
  EXPECT_EQ(refused, 6);
  EXPECT_OK(client_->WriteLinks(write));
}

class LargeGraphTest : public ServerFixture {
 protected:
  // An export of this graph overflows gRPC's buffers. 200,000 nodes lie between "hub" and "star".
  LargeGraphTest() {
    Batch batch;
    for (int i = 0; i < 200'000; ++i) {
      const std::string middle = fmt::format("{:0>200}", i);
      batch.Add("hub", middle);
      batch.Add(middle, "star");
    }
    Must(engine_->Write(EditLinksCommand(kDefaultGraph, std::move(batch))));
  }

  // Returns true if a call has pinned the graph. The catalog itself holds two references to it.
  bool Pinned() const { return engine_->catalog()->graphs.at(kDefaultGraph).graph.use_count() > 2; }
};

TEST_F(LargeGraphTest, AStreamThatIsNotReadIsEnded) {
  Restart({.stream_timeout_seconds = 0.2});
  const absl::Status status = client_->ExportLinks({}, [&](const v1::ExportLinksResponse&) {
    EXPECT_TRUE(Eventually([&] { return !Pinned(); }));
    return absl::OkStatus();
  });
  EXPECT_THAT(status, FailsSaying("stood still"));
}

TEST_F(LargeGraphTest, ADeadlineStopsTheWork) {
  // All of it would take far longer than Eventually waits.
  v1::PredictRequest request = Proto{"scorer: SCORER_PI_ALL"};
  for (int i = 0; i < 10'000; ++i) *request.add_pairs() = Proto{R"(source: "hub" target: "star")"};
  const Client hurried({.address = server_->address(), .timeout = std::chrono::milliseconds(500)});
  EXPECT_TRUE(absl::IsDeadlineExceeded(hurried.Predict(request).status()));
  EXPECT_TRUE(Eventually([&] { return !Pinned(); }, std::chrono::seconds(40)));
}

TEST_F(LargeGraphTest, TheReplySaysWhenTheBudgetCutIt) {
  const auto quick = Must(client_->Recommend(Proto{R"(node: "hub" limit: 1)"}));
  EXPECT_TRUE(quick.cut());
  EXPECT_EQ(quick.suggestions(0).candidate(), "star");
  EXPECT_TRUE(Must(client_->FindSimilar(Proto{R"(node: "hub")"})).cut());
  const auto exact = Must(
      client_->BatchRecommend(Proto{R"(nodes: "hub" limit: 1 scorer: SCORER_COMMON_NEIGHBORS)"}));
  EXPECT_FALSE(exact.lists(0).cut());
  EXPECT_EQ(exact.lists(0).suggestions(0).score(), 200'000);
  const auto pairs = Must(client_->Predict(
      Proto{R"(pairs { source: "hub" target: "star" } pairs { source: "star" target: "hub" })"}));
  EXPECT_EQ(std::pair(pairs.predictions(0).cut(), pairs.predictions(1).cut()),
            std::pair(true, false));
}

TEST_F(OverloadTest, AChoiceIsMarkedWhenACandidateThatLostWasCut) {
  // The sample takes every other middle node, and "x" is followed only by those between.
  Batch batch;
  for (int i = 0; i < 6000; ++i) batch.Add("me", "m" + std::to_string(i));
  for (int i = 0; i < 7000; ++i) batch.Add((i % 2 == 1 ? "m" : "other") + std::to_string(i), "x");
  batch.Add("m0", "y");
  Must(engine_->Write(EditLinksCommand(kDefaultGraph, std::move(batch))));
  const auto reply =
      Must(client_->Recommend(Proto{R"(node: "me" limit: 1 only { ids: ["x", "y"] })"}));
  EXPECT_EQ(reply.suggestions(0).candidate(), "y");
  EXPECT_TRUE(reply.cut());
}

}  // namespace
}  // namespace linkrec
