// Runs this version on the logs that earlier ones have written. scripts/test-upgrade does the same
// with a running earlier version.

#include "core/replication/entry.h"
#include "core/replication/nats/nats_log.h"
#include "tests/replication/cluster_fixture.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr char kKept[] = LINKREC_SOURCE "/tests/e2e/stores/";

class UpgradeTest : public ClusterFixture {
 protected:
  UpgradeTest() : ClusterFixture(1) {}

  // Gives NATS the kept log, and replica 0 the store of a replica that had applied a part of it.
  void Unpack(const std::string& name) {
    cluster_.KillNats(0);
    fs::remove_all(cluster_.NatsData(0));
    const fs::path parent = fs::path(cluster_.Data(0)).parent_path();
    ASSERT_EQ(Process({"tar", "-xzf", kKept + name + "/log.tar.gz", "-C", parent}).Wait().status,
              0);
    fs::rename(parent / "nats", cluster_.NatsData(0));
    fs::rename(parent / "data", cluster_.Data(0));
    cluster_.StartNats(0);
  }

  std::string ContentsOf(int replica) const {
    return Process({"env", "LINKREC_SERVER=" + cluster_.Addresses({replica}),
                    "LINKREC=" + PathOf("linkrec"), kKept + std::string("contents.sh")})
        .Wait()
        .out;
  }

  uint64_t FormatOfLastEntry() const {
    const auto log = Must(OpenNatsLog({.urls = cluster_.NatsUrls()}));
    return LogEntry::Decode(Must(log->Get(Must(log->GetExtent()).last)))->format;
  }
};

class KeptLogTest : public UpgradeTest, public testing::WithParamInterface<std::string> {};

TEST_P(KeptLogTest, OpensWholeFromAnOldStoreFromItsStartAndFromItsSnapshot) {
  Unpack(GetParam());
  ASSERT_TRUE(Start({0, 1}));
  // Replica 1 has applied every entry. Without the first, another has to start from the snapshot.
  ASSERT_OK(Must(OpenNatsLog({.urls = cluster_.NatsUrls()}))->Trim(2));
  ASSERT_TRUE(Start({2}));
  EXPECT_THAT(cluster_.LogOf(2), HasSubstr("installed the snapshot"));
  for (const int replica : {0, 1, 2})
    EXPECT_EQ(ContentsOf(replica), ReadFile(kKept + GetParam() + "/contents.txt"));
  Ask({1}, {"add", "late", "1"});
  Ask({0, 1, 2}, {"replicas", "--compare"});
}

INSTANTIATE_TEST_SUITE_P(, KeptLogTest, testing::Values("format-1-log", "format-2-log"));

TEST_F(UpgradeTest, TheLogKeepsItsFormatUntilTheLastOlderReplicaHasGone) {
  Unpack("format-1-log");
  // An older replica shows as a consumer without a description.
  cluster_.AskNats("$JS.API.CONSUMER.DURABLE.CREATE.linkrec.older",
                   R"({"stream_name": "linkrec",
                       "config": {"durable_name": "older", "ack_policy": "explicit"}})");
  ASSERT_TRUE(Start({0, 1}));
  Ask({0}, {"delete-node", "10"});
  EXPECT_EQ(FormatOfLastEntry(), 1);
  EXPECT_THAT(Linkrec({0}, {"free-id", "10"}).err, HasSubstr("replicas of an earlier version"));

  cluster_.AskNats("$JS.API.CONSUMER.DELETE.linkrec.older");
  ASSERT_TRUE(Await([&] { return Linkrec({0}, {"free-id", "10"}).status == 0; }));
  EXPECT_EQ(FormatOfLastEntry(), kLogFormat);
  Ask({0}, {"delete-node", "11"});
  EXPECT_THAT(Linkrec({1}, {"add", "11", "1"}).err, HasSubstr("free-id"));
  Ask({1}, {"add", "newcomer", "1"});
  Ask({0, 1}, {"replicas", "--compare"});
}

}  // namespace
}  // namespace linkrec
