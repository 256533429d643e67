#include <sys/resource.h>

#include <atomic>
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "tests/server/server_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using Lists = std::map<std::string, v1::BatchRecommendResponse::List>;

// Describes all that Recommend and RecommendAll both say of a list.
std::string Contents(const auto& list) {
  std::string text =
      fmt::format("{} {} {} {} {}", list.arm(), v1::Scorer_Name(list.scorer()),
                  list.model_version(), v1::Forecast_Name(list.forecast()), list.cut());
  for (const v1::Suggestion& item : list.suggestions()) text += '\n' + item.ShortDebugString();
  return text;
}

// Returns the processor time of this process's threads that run below the priority of the caller.
std::chrono::nanoseconds LoweredWork() {
  std::chrono::nanoseconds total{};
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    const int nice = getpriority(PRIO_PROCESS, std::stoi(task.path().filename()));
    int64_t nanoseconds = 0;
    std::ifstream(task.path() / "schedstat") >> nanoseconds;
    if (nice > std::max(getpriority(PRIO_PROCESS, 0), 0))
      total += std::chrono::nanoseconds(nanoseconds);
  }
  return total;
}

class RecommendAllTest : public ServerFixture {
 protected:
  void Plant(const Planted& planted = {}) {
    ASSERT_OK(engine_->Write(EditLinksCommand("default", BatchOf(PlantedLinks(planted)))));
  }

  Lists All(
      const std::string& request = "", const std::function<void()>& meanwhile = [] {}) {
    Lists lists;
    std::set<uint64_t> revisions;
    uint64_t total = 0;
    EXPECT_OK(client_->RecommendAll(Proto{request}, [&](const v1::RecommendAllResponse& message) {
      for (const auto& list : message.lists()) EXPECT_TRUE(lists.emplace(list.node(), list).second);
      revisions.insert(message.revision());
      total = message.total_lists();
      meanwhile();
      return absl::OkStatus();
    }));
    EXPECT_EQ(revisions.size(), 1);
    EXPECT_EQ(lists.size(), total);
    return lists;
  }

  Lists ExpectSameAsSingleCalls(const std::string& request) {
    Lists lists = All(request);
    EXPECT_EQ(lists.size(), Must(client_->GetStats({})).graph().nodes());
    for (const auto& [node, list] : lists) {
      const auto single =
          Must(client_->Recommend(Proto{fmt::format("node: '{}' {}", node, request)}));
      EXPECT_EQ(Contents(list), Contents(single)) << node << " with " << request;
    }
    return lists;
  }

  absl::Status Refusal(const std::string& request) {
    return client_->RecommendAll(Proto{request},
                                 [](const auto&) { return absl::InternalError("it sent lists"); });
  }

  // Returns true if a call has pinned the graph. The catalog itself holds two references to it.
  bool Pinned() const { return engine_->catalog()->graphs.at("default").graph.use_count() > 2; }
};

TEST_F(RecommendAllTest, EachListIsWhatRecommendGives) {
  Plant();
  ASSERT_OK(
      client_->Train(Proto{"orfp {sweeps: 2}"}, [](const auto&) { return absl::OkStatus(); }));
  ASSERT_OK(client_->WriteRules(Proto{R"(
      changes {rule {kind: RULE_KIND_BLOCKED node: 'n1' other: 'n17'}}
      changes {rule {kind: RULE_KIND_PRIVATE_FOLLOWS node: 'n2'}}
      changes {rule {kind: RULE_KIND_HIDDEN node: 'n3'}})"}));
  ASSERT_OK(client_->SetListPolicy(Proto{"changes {settings {recovery_days: 365}}"}));
  const auto shown = Must(client_->Recommend(Proto{"node: 'n4' limit: 30 record: true"}));
  EXPECT_NE(Contents(ExpectSameAsSingleCalls("limit: 30")["n4"]), Contents(shown));
  ExpectSameAsSingleCalls("scorer: SCORER_JACCARD no_follow_backs: true exclude: 'n0'");
  ExpectSameAsSingleCalls("only {ids: ['n1', 'n3', 'n5']} model_version: 1");

  ASSERT_OK(client_->StartExperiment(Proto{R"(name: 'trial' arms {name: 'a'}
      arms {name: 'b' scorer: SCORER_PI settings {small_share: 0.2}})"}));
  std::set<std::string> arms;
  for (const auto& [node, list] : ExpectSameAsSingleCalls("")) arms.insert(list.arm());
  EXPECT_THAT(arms, testing::ElementsAre("a", "b"));
}

TEST_F(RecommendAllTest, UsersAreTheNodesThatLinksHaveNamedAndThatStillExist) {
  ASSERT_OK(client_->CreateGraph({}));
  EXPECT_THAT(All(), testing::IsEmpty());
  Add("ab bc cd");
  ASSERT_OK(client_->WriteRules(Proto{R"(
      changes {rule {kind: RULE_KIND_BLOCKED node: 'a' other: 'stranger'}}
      changes {rule {kind: RULE_KIND_HIDDEN node: 'b'}})"}));
  ASSERT_OK(client_->DeleteNodes(Proto{"nodes: 'c'"}));
  using testing::Key;
  EXPECT_THAT(All(), testing::ElementsAre(Key("a"), Key("b"), Key("d")));
}

TEST_F(RecommendAllTest, WritesDuringTheStreamChangeNoList) {
  Plant({.nodes = 2000, .links = 10'000});
  const Lists before = All("limit: 200");
  int deleted = 0;
  const Lists during = All("limit: 200", [&] {
    EXPECT_OK(client_->DeleteNodes(Proto{fmt::format("nodes: 'n{}'", deleted++)}));
  });
  EXPECT_GT(deleted, 100);
  ASSERT_EQ(during.size(), before.size());
  for (const auto& [node, list] : during) {
    ASSERT_EQ(list.suggestions_size(), before.at(node).suggestions_size());
    for (int i = 0; i < list.suggestions_size(); ++i)
      ASSERT_EQ(list.suggestions(i).candidate(), before.at(node).suggestions(i).candidate());
  }
}

TEST_F(RecommendAllTest, NothingIsRecordedUntilATokenIsReported) {
  Plant();
  const std::string token = All("screen: 'mail'")["n1"].list_token();
  EXPECT_EQ(Must(client_->GetResults({})).total().shown(), 0);
  ASSERT_OK(client_->ReportShown(Proto{"lists {node: 'n1' list_token: '" + token + "'}"}));
  const v1::GetResultsResponse results = Must(client_->GetResults({}));
  EXPECT_EQ(results.total().shown(), 10);
  EXPECT_EQ(results.by_screen(0).name(), "mail");
}

TEST_F(RecommendAllTest, ItRunsAtLowPriorityUntilTheCallerGoes) {
  if (getpriority(PRIO_PROCESS, 0) > 10) GTEST_SKIP() << "the test itself has a low priority";
  Plant({.nodes = 200'000, .links = 400'000});
  const auto some_work = LoweredWork() + std::chrono::milliseconds(200);
  std::atomic<bool> leaves = false;
  std::jthread caller([&] {
    const auto read = [&](const v1::RecommendAllResponse&) {
      return leaves ? absl::AbortedError("left") : absl::OkStatus();
    };
    EXPECT_THAT(client_->RecommendAll(Proto{"limit: 1000"}, read), FailsSaying("left"));
  });
  EXPECT_TRUE(Eventually([&] { return Pinned() && LoweredWork() > some_work; }));
  EXPECT_OK(client_->Recommend(Proto{"node: 'n1'"}));
  leaves = true;
  caller.join();
  EXPECT_TRUE(Eventually([&] { return !Pinned(); }, std::chrono::seconds(40)));
}

TEST_F(RecommendAllTest, ABadRequestIsRefusedBeforeAnyList) {
  EXPECT_THAT(Refusal(""), FailsWith("GRAPH_NOT_FOUND", "default"));
  Add("ab");
  EXPECT_THAT(Refusal("limit: 1001"), FailsWith("LIMIT_EXCEEDED", "limit"));
  EXPECT_THAT(Refusal("scorer: SCORER_ORFP"), FailsWith("MODEL_NOT_FOUND", "ORFP"));
  EXPECT_THAT(Refusal("settings {discount: 2}"), FailsWith("INVALID_FIELD", "settings.discount"));
  EXPECT_THAT(Refusal("min_revision: 9"), FailsWith("REVISION_NOT_REACHED", "min_revision"));
}

}  // namespace
}  // namespace linkrec
