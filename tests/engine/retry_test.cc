#include <ctime>

#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

// This is far ahead, so that the engine does not remove the receipts as old.
constexpr Time kStart = 200'000'000'000;

class RetryTest : public EngineFixture {
 protected:
  absl::StatusOr<WriteResult> Add(std::string_view key, Time time = kStart) {
    Command command = EditLinksCommand("g", BatchOf({{"a", "b"}}));
    command.message.set_time(time);
    return engine_->Write(std::move(command), key);
  }
};

TEST_F(RetryTest, ARetryGetsTheFirstAnswerAndUndoesNoLaterWriteEvenAfterAPowerCut) {
  const WriteResult first = Must(Add("key"));
  ASSERT_OK(Edit({{"a", "b", LinkEdit::kUnfollow}}));
  EXPECT_EQ(Must(Add("key")), first);
  CutThePower();
  EXPECT_EQ(Must(Add("key", kStart + kRetrySeconds)), first);
  EXPECT_EQ(Pin().graph->link_count(), 0);
  EXPECT_EQ(Pin().revision, 2);
}

TEST_F(RetryTest, AnotherKeyOrALateRetryIsANewWrite) {
  ASSERT_OK(Add("key"));
  EXPECT_EQ(Must(Add("other")).revision, 2);
  EXPECT_EQ(Must(Add("")).revision, 3);
  EXPECT_EQ(Must(Add("key", kStart + kRetrySeconds + 1)).revision, 4);
  EXPECT_EQ(Must(Add("key", kStart + kRetrySeconds + 2)).revision, 4);
}

TEST_F(RetryTest, AWriteThatWasRefusedLeavesNoReceipt) {
  disk_.SetRoom(1 << 20);
  Batch large;
  for (int i = 0; i < 50'000; ++i) large.Add("hub", std::to_string(i * 7919));
  const Command command = EditLinksCommand("g", large);
  EXPECT_THAT(engine_->Write(command, "key"), FailsWith("DISK_FULL", ""));
  disk_.SetRoom(FaultyDisk::kPlenty);
  EXPECT_EQ(Must(engine_->Write(command, "key")).counts.added, 50'000);
  EXPECT_EQ(Pin().graph->link_count(), 50'000);
}

TEST_F(RetryTest, ARepeatedDeletionOfAGraphLeavesItsSuccessorAndItsJobsAlone) {
  ASSERT_OK(Add(""));
  ASSERT_OK(engine_->Write(DeleteGraphCommand("g"), "key"));
  ASSERT_OK(Edit(PlantedLinks()));
  ModelKeeper& keeper = engine_->keeper();
  const uint64_t job = Must(keeper.StartTraining("g", {.orfp_only = true}));
  ASSERT_OK(engine_->Write(DeleteGraphCommand("g"), "key"));
  EXPECT_OK(keeper.jobs().Watch(job, [](const v1::Job&) { return true; }));
}

TEST_F(RetryTest, ReceiptsGoAfterADay) {
  ASSERT_OK(Add("old", std::time(nullptr) - 2 * 86'400));
  ASSERT_OK(Add("new", std::time(nullptr)));
  Reopen();
  EXPECT_TRUE(Eventually([&] { return engine_->catalog()->receipts.At(1) == Receipt(); }));
  EXPECT_EQ(engine_->catalog()->receipts.At(2).result.revision, 2);
}

TEST(ReceiptIndex, ForgetsAReceiptWhoseSlotIsTakenAndAgreesWithOneThatIsBuiltAnew) {
  Receipts receipts;
  ReceiptIndex index(receipts);
  index.Add({{1, 1}, kStart, {5}}, receipts);
  index.Add({{2, 2}, kStart, {6}}, receipts);
  index.Add({{3, 3}, kStart, {5 + kRetryWrites}}, receipts);
  for (const ReceiptIndex& each : {index, ReceiptIndex(receipts)}) {
    EXPECT_EQ(each.Find(receipts, {1, 1}, kStart), std::nullopt);
    EXPECT_EQ(each.Find(receipts, {2, 2}, kStart)->revision, 6);
    EXPECT_EQ(each.Find(receipts, {3, 3}, kStart)->revision, 5 + kRetryWrites);
  }
}

}  // namespace
}  // namespace linkrec
