#include <ctime>

#include "core/base/limits.h"
#include "linkrec/v1/errors.pb.h"
#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

using LinkServiceTest = ServerFixture;

TEST_F(LinkServiceTest, RecommendsByPiAndFillsWithTheMostFollowed) {
  Add("ab bc de fe ea");
  const auto reply = Must(client_->Recommend(Proto{"node: 'a' limit: 3"}));
  EXPECT_EQ(reply.scorer(), v1::SCORER_PI);
  EXPECT_EQ(reply.revision(), 1);
  ASSERT_EQ(reply.suggestions_size(), 3);
  const v1::Suggestion& first = reply.suggestions(0);
  EXPECT_EQ(first.candidate(), "c");
  EXPECT_EQ(first.origin(), v1::ORIGIN_NETWORK);
  EXPECT_DOUBLE_EQ(first.score(), 1.0 / 3);
  EXPECT_DOUBLE_EQ(first.model_probability(), std::sqrt(1.0 / 3));
  EXPECT_FALSE(first.has_probability());
  EXPECT_EQ(reply.suggestions(1).candidate(), "e");
  EXPECT_EQ(reply.suggestions(1).origin(), v1::ORIGIN_POPULAR);
  EXPECT_EQ(reply.suggestions(1).score(), 0);

  const auto strangers = Must(client_->Recommend(Proto{"node: 'a' no_follow_backs: true"}));
  EXPECT_EQ(strangers.suggestions(1).candidate(), "d");
}

TEST_F(LinkServiceTest, ABatchEqualsSingleCalls) {
  Add("ab bc cd da ac");
  const auto batch = Must(
      client_->BatchRecommend(Proto{"nodes: ['b', 'nobody', 'b', 'd'] scorer: SCORER_JACCARD"}));
  ASSERT_EQ(batch.lists_size(), 4);
  for (const auto& list : batch.lists()) {
    auto single =
        Must(client_->Recommend(Proto{"scorer: SCORER_JACCARD node: '" + list.node() + "'"}));
    const std::string expected = single.ShortDebugString();
    *single.mutable_suggestions() = list.suggestions();
    EXPECT_EQ(single.ShortDebugString(), expected);
  }
}

TEST_F(LinkServiceTest, PredictsEveryPairInOrder) {
  Add("ab bc ac");
  EXPECT_EQ(TextOf(client_->Predict(Proto{R"(scorer: SCORER_COMMON_NEIGHBORS
                pairs: [{source: 'a' target: 'c'}, {source: 'x' target: 'c'},
                        {source: 'a' target: 'x'}, {source: 'a' target: 'c'}])"})),
            "predictions { score: 1 linked: true } predictions { } predictions { } "
            "predictions { score: 1 linked: true } revision: 1 scorer: SCORER_COMMON_NEIGHBORS");
  EXPECT_EQ(TextOf(client_->Predict(Proto{"pairs {source: 'a' target: 'a'}"})),
            "predictions { model_probability: 0 } revision: 1 scorer: SCORER_PI");
}

TEST_F(LinkServiceTest, WritesAreIdempotentAndDegreesFollowAtOnce) {
  const Proto write{R"(mutations: [{add {source: 'a' target: 'b'}}, {add {source: 'c' target: 'b'}},
                                   {remove {source: 'x' target: 'b'}}])"};
  EXPECT_EQ(TextOf(client_->WriteLinks(write)),
            "revision: 1 added: 2 unchanged: 1 created_graph: true");
  EXPECT_EQ(TextOf(client_->WriteLinks(write)), "revision: 2 unchanged: 3");
  const auto node = Must(client_->GetNode(Proto{"node: 'b' min_revision: 2"}));
  EXPECT_EQ(node.in_degree(), 2);
  EXPECT_EQ(node.out_degree(), 0);
  EXPECT_DOUBLE_EQ(node.popularity(), 2 * std::sqrt(2));
}

TEST_F(LinkServiceTest, ABadMutationRefusesTheWholeBatch) {
  Add("ab");
  EXPECT_THAT(client_->WriteLinks(Proto{
                  "mutations: [{add {source: 'b' target: 'c'}}, {add {source: 'c' target: 'c'}}]"}),
              FailsWith("SELF_LINK", "mutations[1].target"));
  EXPECT_EQ(Must(client_->GetStats({})).graph().edges(), 1);
}

TEST_F(LinkServiceTest, ALiveWriteGetsTheClockUnlessItHasATime) {
  const int64_t before = std::time(nullptr);
  Add("ab");
  ASSERT_OK(client_->WriteLinks(Proto{"mutations {add {source: 'c' target: 'b' time: 0}}"}));
  const auto page = Must(client_->ListLinks(Proto{"node: 'b' direction: DIRECTION_IN"}));
  ASSERT_EQ(page.links_size(), 2);
  EXPECT_NEAR(page.links(0).time(), before, 600);
  EXPECT_EQ(page.links(1).ShortDebugString(), R"(source: "c" target: "b" time: 0)");
}

TEST_F(LinkServiceTest, PagesNeitherRepeatNorSkipWhileLinksChange) {
  Add("ab ac ad ae af");
  v1::ListLinksRequest request = Proto{"node: 'a' page_size: 2"};
  std::string seen;
  do {
    const auto page = Must(client_->ListLinks(request));
    for (const v1::Link& link : page.links()) seen += link.target();
    request.set_page_token(page.next_page_token());
    ASSERT_OK(client_->WriteLinks(Proto{
        "mutations: [{remove {source: 'a' target: 'b'}}, {remove {source: 'a' target: 'd'}}]"}));
  } while (!request.page_token().empty());
  EXPECT_EQ(seen, "bcef");

  request.set_page_token(Must(client_->ListLinks(request)).next_page_token());
  request.set_node("c");
  EXPECT_THAT(client_->ListLinks(request), FailsWith("INVALID_FIELD", "page_token"));
}

TEST_F(LinkServiceTest, BadRequestsGetACodeAReasonAndTheField) {
  Add("ab");
  const auto expect = [](const auto& result, absl::StatusCode code, const char* reason,
                         const char* start) {
    EXPECT_EQ(result.status().code(), code) << start;
    EXPECT_EQ(ReasonOf(result.status()), reason) << start;
    EXPECT_THAT(std::string(result.status().message()), testing::StartsWith(start));
  };
  using enum absl::StatusCode;
  expect(client_->Recommend({}), kInvalidArgument, "INVALID_ID", "node: ");
  expect(client_->Recommend(Proto{"node: 'a' limit: 1001"}), kInvalidArgument, "LIMIT_EXCEEDED",
         "limit: ");
  expect(client_->Recommend(Proto{"node: 'a' scorer: 99"}), kInvalidArgument, "INVALID_FIELD",
         "scorer: ");
  expect(client_->Recommend(Proto{"node: 'a' graph: 'h'"}), kNotFound, "GRAPH_NOT_FOUND",
         "graph: ");
  expect(client_->Recommend(Proto{"node: 'a' graph: '../h'"}), kInvalidArgument,
         "INVALID_GRAPH_NAME", "graph: ");
  expect(client_->Recommend(Proto{"node: 'a' min_revision: 2"}), kOutOfRange,
         "REVISION_NOT_REACHED", "min_revision: ");
  expect(client_->BatchRecommend(Proto{R"(nodes: ['a', 'b\n'])"}), kInvalidArgument, "INVALID_ID",
         "nodes[1]: ");
  expect(client_->Predict(Proto{"pairs {source: 'a'}"}), kInvalidArgument, "INVALID_ID",
         "pairs[0].target: ");
  expect(client_->WriteLinks({}), kInvalidArgument, "INVALID_FIELD", "mutations: ");
  expect(client_->WriteLinks(Proto{"mutations {}"}), kInvalidArgument, "INVALID_FIELD",
         "mutations[0].action: ");
  expect(
      client_->WriteLinks(Proto{"mutations {add {source: 'a' target: 'c' time: 1700000000000}}"}),
      kInvalidArgument, "INVALID_FIELD", "mutations[0].time: ");
  expect(client_->GetNode(Proto{"node: 'z'"}), kNotFound, "NODE_NOT_FOUND", "node: ");
  expect(client_->ListLinks(Proto{"node: 'a' page_size: 5001"}), kInvalidArgument, "LIMIT_EXCEEDED",
         "page_size: ");
  expect(client_->ListLinks(Proto{"node: 'a' page_token: 'AAAAAAAA'"}), kInvalidArgument,
         "INVALID_FIELD", "page_token: ");
}

TEST_F(LinkServiceTest, TheLargestRequestsAndRepliesFitAndOneMoreIsRefused) {
  const auto long_id = [](size_t i) { return fmt::format("{:0256}", i); };
  v1::WriteLinksRequest write;
  for (size_t i = 1; i <= kMaxBatchSize; ++i) {
    v1::Link& link = *write.add_mutations()->mutable_add();
    link.set_source(long_id(0));
    link.set_target(long_id(i));
  }
  EXPECT_EQ(Must(client_->WriteLinks(write)).added(), kMaxBatchSize);
  write.add_mutations();
  EXPECT_THAT(client_->WriteLinks(write), FailsWith("LIMIT_EXCEEDED", "mutations"));

  // Each suggestion to node 0 names three reasons.
  Batch batch;
  for (size_t i = 0; i < 30; ++i) batch.Add(long_id(1 + i % 3), long_id(20'000 + i / 3));
  ASSERT_OK(engine_->Write(EditLinksCommand("default", std::move(batch))));
  v1::BatchRecommendRequest lists;
  lists.set_limit(3);
  for (size_t i = 0; i < 1000; ++i) lists.add_nodes(long_id(0));
  EXPECT_EQ(Must(client_->BatchRecommend(lists)).lists(999).suggestions(2).followed_by_size(), 3);
  lists.set_limit(4);
  EXPECT_THAT(client_->BatchRecommend(lists), FailsWith("LIMIT_EXCEEDED", "nodes"));

  EXPECT_EQ(
      Must(client_->ListLinks(Proto{"page_size: 5000 node: '" + long_id(0) + "'"})).links_size(),
      kMaxPageSize);
  EXPECT_OK(client_->ExportLinks({}, [](const auto&) { return absl::OkStatus(); }));
}

TEST(Api, ReasonsAreThoseOfTheProtos) {
  ASSERT_EQ(static_cast<int>(Reason::kSourceMoved) + 1, v1::ErrorReason_MAX);
  for (int number = 1; number <= v1::ErrorReason_MAX; ++number) {
    EXPECT_EQ("ERROR_REASON_" + ReasonOf(MakeError(static_cast<Reason>(number - 1), "")),
              v1::ErrorReason_Name(number));
  }
}

}  // namespace
}  // namespace linkrec
