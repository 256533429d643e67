// Replicas on one NATS server.

#include <csignal>
#include <future>

#include "absl/cleanup/cleanup.h"
#include "core/replication/entry.h"
#include "core/replication/nats/nats_log.h"
#include "core/storage/store.h"
#include "gtest/gtest-spi.h"
#include "tests/replication/cluster_fixture.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class ReplicasTest : public ClusterFixture {
 protected:
  ReplicasTest() : ClusterFixture(1) {}

  std::string Graph(int nodes) const {
    return OutputOf({"linkrec", "generate", "--nodes", std::to_string(nodes)});
  }

  std::string Answers(int replica) const {
    return Ask({replica}, {"recommend", "1", "2", "3"}) + Ask({replica}, {"rules"}) +
           Ask({replica}, {"models"}) + Ask({replica}, {"graphs"});
  }
};

TEST_F(ReplicasTest, EveryKindOfChangeReachesAll) {
  ASSERT_TRUE(Start({0, 1}));
  // Far larger than a message of NATS.
  Ask({0}, {"--graph", "large", "import", "-"}, Graph(20'000));
  Ask({1}, {"import", "-"}, Graph(1000));
  Ask({0}, {"graphs", "create", "friends", "--undirected"});
  EXPECT_THAT(Linkrec({1}, {"graphs", "create", "friends"}).err, HasSubstr("already a graph"));
  Ask({1}, {"graphs", "delete", "friends"});
  Ask({0}, {"block", "1", "2"});
  Ask({1}, {"train"});
  Ask({0}, {"train", "orfp"});
  Ask({1}, {"models", "use", "1"});
  Ask({0}, {"remove", "1", "4"});
  Ask({1}, {"delete-node", "7"});
  EXPECT_THAT(Ask({0, 1}, {"replicas", "--compare"}), HasSubstr("serving\t7\t"));
  EXPECT_TRUE(Eventually([&] { return Answers(0) == Answers(1); }, kPatience));
  EXPECT_THAT(Answers(0), HasSubstr("\tranker\t1\t"));
  EXPECT_THAT(Linkrec({0}, {"--min-revision", "8", "stats"}).err, HasSubstr("the store is at 7"));
}

TEST_F(ReplicasTest, ShareTheTokensOfAnUpgradedGraphAndTheArmsOfAnExperiment) {
  fs::copy(LINKREC_SOURCE "/tests/e2e/stores/format-1/data", cluster_.Data(0),
           fs::copy_options::recursive);
  ASSERT_TRUE(Start({0}));
  ASSERT_TRUE(Start({1}));
  const Client first({.address = cluster_.Addresses({0})});
  const Client second({.address = cluster_.Addresses({1})});
  v1::RecommendRequest request;
  request.set_node("1");
  v1::ReportShownRequest report;
  report.add_lists()->set_node("1");
  // The graph gets its key without any write of ours.
  ASSERT_TRUE(Eventually(
      [&] {
        report.mutable_lists(0)->set_list_token(Must(first.Recommend(request)).list_token());
        return second.ReportShown(report).ok();
      },
      kPatience));
  EXPECT_EQ(Must(first.ReportShown(report)).repeated(), 10);

  Ask({0}, {"train", "orfp", "--sweeps", "2"});
  Ask({0}, {"experiments", "start", "trial", "--arm", "usual", "--arm", "old:model=1,scorer=orfp"});
  const auto lists = [&](int replica) {
    return Ask({replica}, {"recommend", "1", "2", "3", "8", "9", "10"});
  };
  EXPECT_TRUE(Eventually([&] { return lists(0) == lists(1); }, kPatience));
  EXPECT_THAT(lists(1), testing::AllOf(HasSubstr("\ttrial\tusual\n"), HasSubstr("\ttrial\told\n")));
  Ask({0, 1}, {"replicas", "--compare"});
}

TEST_F(ReplicasTest, ARetriedWriteIsAppliedOnce) {
  ASSERT_TRUE(Start({0, 1}));
  v1::WriteLinksRequest request;
  request.set_request_id("once");
  v1::Link& link = *request.add_mutations()->mutable_add();
  link.set_source("a");
  link.set_target("b");
  const auto first = Must(Client({.address = cluster_.Addresses({0})}).WriteLinks(request));
  Ask({0}, {"remove", "a", "b"});
  const Client other({.address = cluster_.Addresses({1})});
  EXPECT_EQ(Must(other.WriteLinks(request)).DebugString(), first.DebugString());
  EXPECT_EQ(Ask({1}, {"--min-revision", "2", "export"}), "source\ttarget\ttime\n");
  link.set_target("c");
  EXPECT_EQ(Must(other.WriteLinks(request)).revision(), 3);
}

TEST_F(ReplicasTest, AWriteThatWaitedInAPausedReplicaIsNotAppliedAgain) {
  ASSERT_TRUE(Start({0, 1}));
  cluster_.usual_flags.insert(cluster_.usual_flags.end(), {"--snapshot-entries", "10"});
  ASSERT_TRUE(Start({0}));
  v1::WriteLinksRequest request;
  request.set_request_id("once");
  v1::Link& link = *request.add_mutations()->mutable_add();
  link.set_source("a");
  link.set_target("b");
  const Client paused({.address = cluster_.Addresses({1})});
  ASSERT_OK(paused.Health());
  cluster_.Replica(1).Signal(SIGSTOP);
  cluster_.RestartNats();
  auto first_attempt = std::async([&] { return paused.WriteLinks(request).status(); });
  const absl::Cleanup resume = [&] { cluster_.Replica(1).Signal(SIGCONT); };
  ASSERT_TRUE(
      Await([&] { return Client({.address = cluster_.Addresses({0})}).WriteLinks(request).ok(); }));
  Ask({0}, {"remove", "a", "b"});
  const auto log = Must(OpenNatsLog({.urls = cluster_.NatsUrls()}));
  ASSERT_TRUE(Await([&] {
    Ask({0}, {"add", "x", "y"});
    return Must(log->GetExtent()).first > 2;
  }));
  // Now NATS forgets the entry's id.
  cluster_.RestartNats();
  cluster_.Replica(1).Signal(SIGCONT);
  EXPECT_TRUE(absl::IsUnavailable(first_attempt.get()));
  ASSERT_TRUE(AwaitServing({0, 1}));
  EXPECT_THAT(Ask({1}, {"export"}), testing::Not(HasSubstr("a\tb")));
}

TEST_F(ReplicasTest, OneOfThemTrainsByItself) {
  cluster_.usual_flags = {};
  ASSERT_TRUE(Start({0, 1, 2}));
  Ask({0}, {"import", "-"}, Graph(1000));
  for (const int replica : {0, 1, 2}) {
    const Client client({.address = cluster_.Addresses({replica})});
    ASSERT_TRUE(Eventually([&] {
      const auto stats = client.GetStats({});
      return stats.ok() && stats->has_orfp_model() && !stats->training();
    }));
    EXPECT_EQ(Must(client.ListModels({})).index().models_size(), 2);
  }
  Ask({0, 1, 2}, {"replicas", "--compare"});
}

TEST_F(ReplicasTest, ASingleServerBecomesTheFirstReplicaAndBack) {
  for (const int replica : {0, 2}) cluster_.StartReplica(replica, Words{});
  Ask({0}, {"import", "-"}, Graph(1000));
  Ask({0}, {"hide", "5"});
  Ask({0}, {"train"});
  Ask({2}, {"add", "other", "data"});
  EXPECT_THAT(Linkrec({0, 2}, {"replicas", "--compare"}).err, HasSubstr("contents differ"));
  const std::string before = Answers(0);

  ASSERT_TRUE(Start({0}) && Start({1}));
  EXPECT_EQ(Answers(1), before);
  EXPECT_EQ(Ask({1}, {"add", "a", "b"}), "added\trevision\ntrue\t3\n");

  cluster_.StartReplica(2);
  EXPECT_TRUE(AwaitFault(2, "has data of its own"));
  EXPECT_EQ(Linkrec({2}, {"health"}).status, 1);
  Ask({2, 1}, {"node", "a"});

  cluster_.KillReplica(1);
  EXPECT_THAT(
      Process({"linkrecd", "--data", cluster_.Data(1), "--listen", "127.0.0.1:0"}).Wait().err,
      HasSubstr("leave-log"));
  OutputOf({"linkrecd", "leave-log", "--data", cluster_.Data(1)});
  cluster_.StartReplica(1, Words{});
  EXPECT_EQ(Ask({1}, {"add", "a", "c"}), "added\trevision\ntrue\t4\n");
}

TEST_F(ReplicasTest, AGapStopsWritesButNotReads) {
  ASSERT_TRUE(Start({0, 1}));
  Ask({1}, {"add", "a", "b"});
  cluster_.KillReplica(1);
  for (const char* target : {"c", "d", "e"}) Ask({0}, {"add", "a", target});
  cluster_.AskNats("$JS.API.STREAM.MSG.DELETE.linkrec", R"({"seq": 3})");
  cluster_.StartReplica(1);
  EXPECT_TRUE(AwaitFault(1, "gap at entry 3"));
  EXPECT_THAT(Linkrec({1}, {"add", "x", "y"}).err, HasSubstr("gap at entry 3"));
  EXPECT_THAT(Ask({1}, {"node", "a"}), HasSubstr("a\t2\t0\t"));
}

TEST_F(ReplicasTest, AnotherStreamOfTheSameNameIsNotFollowed) {
  ASSERT_TRUE(Start({0}));
  Ask({0}, {"add", "a", "b"});
  cluster_.AskNats("$JS.API.STREAM.DELETE.linkrec");
  EXPECT_TRUE(AwaitFault(0, "is gone"));
  ASSERT_TRUE(Start({1}));
  for (const char* target : {"y", "z"}) Ask({1}, {"add", "x", target});
  EXPECT_TRUE(AwaitFault(0, "another log has taken the name"));
  EXPECT_EQ(Linkrec({0}, {"add", "a", "c"}).status, 1);
  EXPECT_EQ(StatusOf(0).revision(), 1);
  EXPECT_THAT(Linkrec({0, 1}, {"replicas"}).err, HasSubstr("different logs"));
}

TEST_F(ReplicasTest, ALogThatLostOrRewroteAppliedEntriesIsNotFollowed) {
  ASSERT_TRUE(Start({0, 1}));
  Ask({1}, {"add", "a", "b"});
  cluster_.KillReplica(1);
  const TempFolder earlier;
  cluster_.KillNats(0);
  fs::copy(cluster_.NatsData(0), earlier.path(), fs::copy_options::recursive);
  cluster_.StartNats(0);
  ASSERT_TRUE(Eventually(
      [&] {
        return Linkrec({0}, {"add", "a", "lost"}).status == 0;
      },
      kPatience));

  cluster_.KillNats(0);
  fs::remove_all(cluster_.NatsData(0));
  fs::copy(earlier.path(), cluster_.NatsData(0), fs::copy_options::recursive);
  cluster_.StartNats(0);
  EXPECT_TRUE(AwaitFault(0, "the log has lost"));

  ASSERT_TRUE(Start({1}));
  for (const char* target : {"c", "d", "e", "f"}) Ask({1}, {"add", "a", target});
  EXPECT_TRUE(AwaitFault(0, "has rewritten entry"));
  EXPECT_THAT(Linkrec({0}, {"add", "x", "y"}).err, HasSubstr("refuses writes"));
  EXPECT_THAT(Linkrec({0}, {"--min-revision", "2", "stats"}).err, HasSubstr("has rewritten entry"));

  // Nor does a snapshot replace its writes, once that entry is trimmed.
  cluster_.KillReplica(0);
  cluster_.usual_flags.insert(cluster_.usual_flags.end(), {"--snapshot-entries", "10"});
  ASSERT_TRUE(Start({1}));
  ASSERT_TRUE(Eventually(
      [&] {
        Ask({1}, {"add", "a", "g"});
        return cluster_.AskNats("$JS.API.STREAM.MSG.GET.linkrec", R"({"seq": 5})")
                   .find("no message found") != std::string::npos;
      },
      kPatience));
  cluster_.StartReplica(0);
  EXPECT_TRUE(AwaitFault(0, "has rewritten entry"));
  Ask({0}, {"node", "lost"});
}

TEST_F(ReplicasTest, LostBucketsAreMadeAgain) {
  ASSERT_TRUE(Start({0}));
  Ask({0}, {"add", "a", "b"});
  cluster_.AskNats("$JS.API.STREAM.DELETE.KV_linkrec");
  cluster_.AskNats("$JS.API.STREAM.DELETE.OBJ_linkrec");
  ASSERT_TRUE(Start({1}));
  Ask({0, 1}, {"replicas", "--compare"});
}

TEST_F(ReplicasTest, ADeletedNodeLeavesTheFilesOfNats) {
  cluster_.usual_flags.insert(cluster_.usual_flags.end(), {"--snapshot-entries", "10"});
  ASSERT_TRUE(Start({0}));
  int links = 0;
  const auto await_snapshot = [&] {
    const size_t logged = cluster_.LogOf(0).size();
    for (int i = 0; i < 10; ++i) Ask({0}, {"add", "a", std::to_string(++links)});
    return Await(
        [&] { return cluster_.LogOf(0).find("made a snapshot", logged) != std::string::npos; });
  };
  // It gets into an entry, the object of a large entry, and a snapshot.
  Ask({0}, {"add", "forget-me", "a"});
  Ask({0}, {"import", "-"}, Graph(20'000) + "forget-me\t1\n");
  ASSERT_TRUE(await_snapshot());
  ASSERT_THAT(cluster_.NatsFilesWith("forget-me"), testing::SizeIs(testing::Ge(2)));

  Ask({0}, {"delete-node", "forget-me"});
  ASSERT_TRUE(await_snapshot() && await_snapshot() && await_snapshot());
  EXPECT_TRUE(Await([&] { return cluster_.NatsFilesWith("forget-me").empty(); }));
  ASSERT_TRUE(Start({1}));
  Ask({0, 1}, {"replicas", "--compare"});
}

TEST_F(ReplicasTest, ARestartedReplicaAnswersARetryAsBefore) {
  v1::CreateGraphRequest request;
  request.set_request_id("before the restart");
  for (int run = 0; run < 2; ++run) {
    ASSERT_TRUE(Start({0}));
    EXPECT_EQ(Must(Client({.address = cluster_.Addresses({0})}).CreateGraph(request)).revision(),
              1);
    cluster_.KillReplica(0);
  }
}

TEST_F(ReplicasTest, AModelThatIsMalformedIsNotApplied) {
  ASSERT_TRUE(Start({0}));
  Ask({0}, {"import", "-"}, Graph(100));
  Ask({0}, {"train", "orfp"});
  const auto log = Must(OpenNatsLog({.urls = cluster_.NatsUrls()}));
  const Log::Extent extent = Must(log->GetExtent());
  LogEntry entry = LogEntry::Decode(Must(log->Get(extent.last))).value();
  entry.model_body.pop_back();
  ASSERT_OK(log->Append(extent.identity, "malformed", entry.Encode().value()));
  EXPECT_TRUE(AwaitFault(0, "cannot read the model of entry"));
  EXPECT_EQ(StatusOf(0).position(), extent.last);
}

TEST_F(ReplicasTest, ADamagedListOfSnapshotsIsNamedAndCanBeMadeAgain) {
  ASSERT_TRUE(Start({0}));
  Ask({0}, {"add", "a", "b"});
  const auto log = Must(OpenNatsLog({.urls = cluster_.NatsUrls()}));
  const std::string key = "snapshots-" + Must(log->GetExtent()).identity;
  Log::Value list = Must(log->GetValue(key));
  list.bytes.resize(list.bytes.size() / 2);
  const uint64_t version = Must(log->SwapValue(key, list));
  cluster_.StartReplica(1);
  EXPECT_TRUE(AwaitFault(1, "delete the key " + key));
  ASSERT_OK(log->SwapValue(key, {"", version}));
  ASSERT_TRUE(AwaitServing({1}));
  Ask({0, 1}, {"replicas", "--compare"});
}

TEST_F(ReplicasTest, OneThatCannotReadAChosenModelStopsInsteadOfDiffering) {
  ASSERT_TRUE(Start({0, 1}));
  Ask({0}, {"import", "-"}, Graph(100));
  for (int i = 0; i < 2; ++i) Ask({1}, {"train", "orfp"});
  cluster_.KillReplica(1);
  {
    const auto store = Must(Store::Open(cluster_.Data(1)));
    const GraphKey graph = store->TakeOpenedCatalog().graphs.at("default").key;
    const std::string index = Must(store->ReadModelIndex(graph));
    ASSERT_OK(store->ChangeModels(graph, {index, 1, "damaged", {1}}));
  }
  ASSERT_TRUE(Start({1}));
  EXPECT_THAT(Linkrec({1}, {"models", "use", "1"}).err, HasSubstr("cannot read model 1"));
  const uint64_t position = StatusOf(1).position();
  Ask({0}, {"models", "use", "1"});
  EXPECT_TRUE(AwaitFault(1, "restart it on an empty folder"));
  EXPECT_EQ(StatusOf(1).position(), position);
}

// gRPC also reads its sockets every five seconds, which hides the fault for most of a minute.
TEST_F(ReplicasTest, StreamsOutlastPausesOfTheirPipes) {
  ASSERT_TRUE(Start({0, 1}));
  Ask({0}, {"--graph", "large", "import", "-"}, Graph(50'000));
  const std::string linkrec =
      fmt::format("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS=0 '{}' --server {}",
                  PathOf("linkrec"), cluster_.Addresses({0, 1}));
  Process importer({"sh", "-c", "(echo a,b; sleep 7; echo b,c) | " + linkrec + " import -"});
  Process exporter({"bash", "-o", "pipefail", "-c",
                    linkrec + " --graph large export | (sleep 7; cat >/dev/null)"});
  for (const Outcome& outcome : {importer.Wait(), exporter.Wait()})
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(Ask({0}, {"export"}), HasSubstr("b\tc"));
}

TEST_F(ReplicasTest, TheTestsNoticeADeathAtOnce) {
  ASSERT_TRUE(Start({0}));
  cluster_.Replica(0).Signal(SIGKILL);
  EXPECT_NONFATAL_FAILURE(Await([] { return false; }), "replica 0 has ended with status 137");
  cluster_.KillReplica(0);
}

}  // namespace
}  // namespace linkrec
