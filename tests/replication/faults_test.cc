// Three NATS servers and three replicas, under continuous writes and reads, through one fault after
// another. LINKREC_FAULT_ROUNDS sets how often all of them come.

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "tests/replication/cluster_fixture.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

constexpr int kSnapshotEntries = 150;

class ClusterFaultsTest : public ClusterFixture {
 protected:
  ClusterFaultsTest() : ClusterFixture(3) {
    cluster_.usual_flags.insert(cluster_.usual_flags.end(),
                                {"--snapshot-entries", std::to_string(kSnapshotEntries)});
  }

  // Writes through one order of the replicas, and reads each write back through the reverse.
  void WriteAndRead(const std::stop_token& stop, std::vector<int> order) {
    const Client writer({.address = cluster_.Addresses(order)});
    std::mutex& writing = writing_.at(order[0]);
    const std::string source = "writer-" + std::to_string(order[0]);
    std::ranges::reverse(order);
    const Client reader({.address = cluster_.Addresses(order)});
    // Each is sent until it is acknowledged, so there is no doubt about any.
    for (uint32_t links = 1; !stop.stop_requested(); ++links) {
      v1::WriteLinksRequest write;
      write.set_request_id(std::to_string(links));
      v1::Link& link = *write.add_mutations()->mutable_add();
      link.set_source(source);
      link.set_target(std::to_string(links));
      absl::StatusOr<v1::WriteLinksResponse> written;
      ASSERT_TRUE(Eventually(
          [&] {
            const std::lock_guard lock(writing);
            return !absl::IsUnavailable((written = writer.WriteLinks(write)).status()) ||
                   HasFatalFailure();
          },
          kPatience))
          << written.status();
      ASSERT_OK(written);
      EXPECT_EQ(written->added(), 1);
      ++acknowledged_;

      v1::GetNodeRequest read;
      read.set_node(source);
      read.set_min_revision(written->revision());
      const auto node = reader.GetNode(read);
      ASSERT_OK(node);
      ASSERT_EQ(node->out_degree(), links);
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  }

  bool AwaitWrites(int count) const {
    return Await([this, goal = acknowledged_ + count] { return acknowledged_ >= goal; });
  }

  // A leader of NATS 2.9 that dies with an entry which no other server has may keep that entry in
  // place of its successor's. Nothing is promised for that, so with 2.9 it dies between writes.
  void KillNats(const std::vector<int>& servers) {
    std::vector<std::unique_lock<std::mutex>> held;
    if (NatsIsOld())
      held = std::vector<std::unique_lock<std::mutex>>(writing_.begin(), writing_.end());
    for (const int server : servers) cluster_.KillNats(server);
  }

  void KillAReplica(int replica) {
    cluster_.KillReplica(replica);
    ASSERT_TRUE(AwaitWrites(30));
    ASSERT_TRUE(Start({replica}));
  }

  void KillTheLeader() {
    const int leader = cluster_.Leader();
    KillNats({leader});
    ASSERT_TRUE(AwaitWrites(30));
    cluster_.StartNats(leader);
    ASSERT_TRUE(AwaitServing({0, 1, 2}));
  }

  void PausePastRetention(int replica) {
    cluster_.Replica(replica).Signal(SIGSTOP);
    // What NATS has sent it waits in its socket, and must be lost as well.
    for (int nats = 0; nats < 3; ++nats) {
      ASSERT_TRUE(AwaitWrites(30));
      KillNats({nats});
      cluster_.StartNats(nats);
    }
    ASSERT_TRUE(AwaitWrites(30));
    const std::string next =
        fmt::format(R"({{"seq": {}}})", StatusOf((replica + 1) % 3).position());
    ASSERT_TRUE(Await([&] {
      return cluster_.AskNats("$JS.API.STREAM.MSG.GET.linkrec", next).find("no message found") !=
             std::string::npos;
    }));
    const size_t logged = cluster_.LogOf(replica).size();
    cluster_.Replica(replica).Signal(SIGCONT);
    ASSERT_TRUE(AwaitServing({replica}));
    EXPECT_THAT(cluster_.LogOf(replica).substr(logged), HasSubstr("installed the snapshot"));
  }

  void StopAllOfNats() {
    KillNats({0, 1, 2});
    ASSERT_TRUE(Await([&] { return StatusOf(0).lag_seconds() > 3.5; }));
    EXPECT_THAT(Linkrec({0}, {"recommend", "1"}).err, HasSubstr("seconds behind"));
    EXPECT_THAT(Linkrec({0}, {"add", "a", "b"}).err, HasSubstr("NATS cannot be reached"));
    Ask({0}, {"health"});
    for (int nats = 0; nats < 3; ++nats) cluster_.StartNats(nats);
    ASSERT_TRUE(AwaitWrites(30));
    ASSERT_TRUE(AwaitServing({0, 1, 2}));
  }

  std::array<std::mutex, 3> writing_;  // each held by one caller during each attempt
  std::atomic<int> acknowledged_ = 0;
};

TEST_F(ClusterFaultsTest, NoAcknowledgedWriteIsLostAndAllEndUpTheSame) {
  const char* asked = std::getenv("LINKREC_FAULT_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  ASSERT_TRUE(Start({0, 1, 2}));
  Ask({0}, {"import", "-"}, OutputOf({"linkrec", "generate", "--nodes", "1000"}));
  Ask({1}, {"train"});
  const uint64_t imported =
      Must(Client({.address = cluster_.Addresses({1})}).GetStats({})).graph().edges();
  {
    std::vector<std::jthread> callers;
    for (const std::vector<int>& order : {std::vector{0, 1, 2}, {1, 2, 0}, {2, 0, 1}}) {
      callers.emplace_back(
          [this, order](const std::stop_token& stop) { WriteAndRead(stop, order); });
    }
    ASSERT_TRUE(AwaitWrites(30));
    for (int round = 0; round < (asked == nullptr ? 1 : std::stoi(asked)); ++round) {
      ASSERT_NO_FATAL_FAILURE(KillAReplica(round % 3));
      ASSERT_NO_FATAL_FAILURE(KillTheLeader());
      ASSERT_NO_FATAL_FAILURE(PausePastRetention((round + 1) % 3));
      ASSERT_NO_FATAL_FAILURE(StopAllOfNats());
    }
    ASSERT_TRUE(Start({3}));
    EXPECT_THAT(cluster_.LogOf(3), HasSubstr("installed the snapshot"));
  }

  Ask({0, 1, 2, 3}, {"replicas", "--compare"});
  const auto answers = [&](int replica) {
    return Ask({replica}, {"recommend", "1", "2", "writer-0"});
  };
  EXPECT_THAT(answers(0), HasSubstr("\tranker\t1\t"));
  for (const int replica : {0, 1, 2, 3}) {
    const auto stats = Must(Client({.address = cluster_.Addresses({replica})}).GetStats({}));
    EXPECT_EQ(stats.graph().edges(), imported + acknowledged_);
    // So none was applied twice.
    EXPECT_EQ(stats.revision(), 1 + acknowledged_);
    EXPECT_TRUE(Eventually([&] { return answers(replica) == answers(0); }, kPatience));
  }
}

}  // namespace
}  // namespace linkrec
