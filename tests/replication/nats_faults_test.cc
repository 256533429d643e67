// Replicas on a NATS that is full, refuses them, or falls silent.

#include <arpa/inet.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "core/base/secrets.h"
#include "core/replication/nats/nats_log.h"
#include "tests/replication/cluster_fixture.h"
#include "tests/support/certificates.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

// The parameter is the number of NATS servers.
class FullNatsTest : public ClusterFixture, public testing::WithParamInterface<int> {
 protected:
  FullNatsTest() : ClusterFixture(GetParam()) {}

  // About 3 MB as an entry of the log.
  static std::string LargeImport() {
    std::string links = "source,target\n";
    for (int i = 0; i < 7000; ++i) links += fmt::format("{0:a>200},{0:b>200}\n", i);
    return links;
  }
};

TEST_P(FullNatsTest, AnImportThatDoesNotFitSaysSoAndLeavesNothingBehind) {
  cluster_.RestartNats("max_file_store: 2MB");
  ASSERT_TRUE(Start({0}));
  const Outcome refused = Linkrec({0}, {"import", "-"}, LargeImport());
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("raise max_file_store"));
  EXPECT_TRUE(Await([&] { return Linkrec({0}, {"add", "a", "b"}).status == 0; }));
  EXPECT_TRUE(Await([&] {
    const std::string objects =
        cluster_.AskNats("$JS.API.STREAM.INFO.OBJ_linkrec", R"({"subjects_filter": ">"})");
    return objects.find("C.snapshot-") != std::string::npos &&
           objects.find("C.entry-") == std::string::npos;
  }));

  cluster_.RestartNats("max_file_store: 20MB");
  EXPECT_TRUE(Await([&] { return Linkrec({0}, {"import", "-"}, LargeImport()).status == 0; }));
  ASSERT_TRUE(Start({1}));
  Ask({0, 1}, {"replicas", "--compare"});
}

TEST_P(FullNatsTest, ManyWritersStopShortOfTheLimitAndTrimmingMakesRoom) {
  cluster_.RestartNats("max_file_store: 4MB");
  const auto open = [&] { return Must(OpenNatsLog({.urls = cluster_.NatsUrls()})); };
  const auto log = open();
  ASSERT_TRUE(Await([&] { return log->Create().ok() && log->GetExtent().ok(); }));
  const std::string identity = Must(log->GetExtent()).identity;
  const std::string entry(20'000, 'x');
  {
    std::vector<std::jthread> writers(3);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&, own = open()] {
        absl::Status status;
        while (status.ok()) status = own->Append(identity, RandomName(), entry).status();
        EXPECT_THAT(status, FailsWith("DISK_FULL", "raise max_file_store"));
      });
    }
  }
  const uint64_t last = Must(log->GetExtent()).last;
  EXPECT_GT(last * entry.size(), 2'500'000);
  ASSERT_TRUE(Await([&] { return log->Trim(last).ok() && Must(log->GetExtent()).first == last; }));
  EXPECT_OK(log->Append(identity, "after", entry));
}

INSTANTIATE_TEST_SUITE_P(Servers, FullNatsTest, testing::Values(1, 3));

// What other users of NATS have stored is not known beforehand.
TEST(SharedNats, AnUploadThatFillsItIsTakenBack) {
  Cluster cluster(1);
  cluster.RestartNats("max_file_store: 6MB");
  const auto log = Must(OpenNatsLog({.urls = cluster.NatsUrls()}));
  const auto other = Must(OpenNatsLog({.urls = cluster.NatsUrls(), .name = "other"}));
  ASSERT_OK(log->Create());
  ASSERT_OK(other->Create());
  const std::string large(4'000'000, 'x');
  ASSERT_OK(other->PutObject("large", large));
  EXPECT_THAT(log->PutObject("large", large), FailsWith("DISK_FULL", "raise max_file_store"));
  EXPECT_THAT(Must(log->ListObjects()), testing::IsEmpty());
  EXPECT_OK(log->PutObject("small", "s"));
}

TEST(RefusingNats, KeepsAReplicaWithTheWrongCertificateFromServing) {
  const Certificates ours;
  const Certificates strangers;
  Cluster cluster(
      1, fmt::format(R"(tls {{ cert_file: "{}", key_file: "{}", ca_file: "{}", verify: true }})",
                     ours.certificate, ours.key, ours.ca));
  const auto start = [&](const Certificates& own) {
    cluster.StartReplica(
        0, Words{"--log", cluster.NatsUrls("tls://127.0.0.1"), "--nats-tls-ca", ours.ca,
                 "--nats-tls-cert", own.certificate, "--nats-tls-key", own.key});
  };
  start(ours);
  const Client client({.address = cluster.Addresses({0})});
  ASSERT_OK(client.Health(std::chrono::seconds(90)));
  start(strangers);
  EXPECT_THAT(cluster.Replica(0).AwaitLog("NATS cannot be reached"), HasSubstr("certificate"));
  EXPECT_THAT(client.Health(std::chrono::seconds(1)), FailsSaying("catching up"));
}

// Greets each client as NATS does, and then says nothing.
class SilentServer {
 public:
  SilentServer() {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(listener_, generic, size) != 0 || listen(listener_, 16) != 0 ||
        getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    url_ = fmt::format("nats://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::jthread([this] { Greet(); });
  }
  SilentServer(const SilentServer&) = delete;
  SilentServer& operator=(const SilentServer&) = delete;
  ~SilentServer() {
    shutdown(listener_, SHUT_RDWR);
    thread_.join();
    close(listener_);
  }

  const std::string& url() const { return url_; }
  int greeted() const { return greeted_; }

 private:
  void Greet() {
    constexpr std::string_view kGreeting = "INFO {\"max_payload\":1048576,\"headers\":true}\r\n";
    std::vector<int> clients;
    for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
         ++greeted_)
      send(clients.emplace_back(client), kGreeting.data(), kGreeting.size(), MSG_NOSIGNAL);
    for (const int client : clients) close(client);
  }

  const int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string url_;
  std::atomic<int> greeted_ = 0;
  std::jthread thread_;
};

TEST(SilentNats, IsGivenUpAndDoesNotKeepAReplicaFromStopping) {
  const SilentServer silent;
  Cluster cluster(0);
  cluster.StartReplica(0, Words{"--log", silent.url()});
  Process& replica = cluster.Replica(0);
  ASSERT_TRUE(Eventually([&] {
    return replica.Log().find("did not answer") != std::string::npos && silent.greeted() > 1;
  }));
  replica.Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return replica.EndedWith().has_value(); }));
  EXPECT_EQ(replica.Wait().status, 0);
}

TEST(SilentNats, IsPassedOverForAnotherServer) {
  const SilentServer silent;
  const Cluster cluster(1);
  // Which of them is tried first is left to chance.
  while (silent.greeted() == 0) {
    const auto log =
        Must(OpenNatsLog({.urls = silent.url() + "," + cluster.NatsUrls(), .copies = 1}));
    ASSERT_OK(log->Create());
  }
}

}  // namespace
}  // namespace linkrec
