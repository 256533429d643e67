// Replicas on one NATS server.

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

TEST_F(ReplicasTest, OneOfThemTrainsByItself) {
  cluster_.usual_flags = {};
  ASSERT_TRUE(Start({0, 1, 2}));
  Ask({0}, {"import", "-"}, Graph(1000));
  for (const int replica : {0, 1, 2}) {
    const Client client({.address = cluster_.Addresses({replica})});
    ASSERT_TRUE(Eventually([&] {
      const auto stats = client.GetStats({});
      return stats.ok() && stats->has_auto_model() && !stats->training();
    }));
    EXPECT_EQ(Must(client.ListModels({})).index().models_size(), 1);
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
  EXPECT_EQ(StandingOf(0).revision(), 1);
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

}  // namespace
}  // namespace linkrec
