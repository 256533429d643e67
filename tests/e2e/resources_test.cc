// A server that runs out of address space or file descriptors, or gets a fatal signal.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "absl/cleanup/cleanup.h"
#include "client/client.h"
#include "core/base/file_limit.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

class ResourcesTest : public ProgramsTest {
 protected:
  // The number after that label in one of the server's files in /proc.
  uint64_t NumberIn(const std::string& file, const std::string& label) const {
    const std::string text = ReadFile(fmt::format("/proc/{}/{}", server_->pid(), file));
    return std::stoull(text.substr(text.find(label) + label.size()));
  }

  // Opens a connection to the server that never says anything.
  int Connect() const {
    const sockaddr_in server{.sin_family = AF_INET,
                             .sin_port = htons(std::stoi(address_.substr(address_.find(':') + 1))),
                             .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int file = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    EXPECT_EQ(connect(file, reinterpret_cast<const sockaddr*>(&server), sizeof(server)), 0);
    return file;
  }

  bool StoreHas(const std::string& text) const {
    return std::ranges::any_of(ReadFiles(data_), [&](const auto& file) {
      return file.second.find(text) != std::string::npos;
    });
  }
};

TEST_F(ResourcesTest, ADeletionJustAboveTheUsualMemoryEndsNeitherTheServerNorItsStarts) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer reserves more than any cap";
#endif
  Tsv({"import", "-"}, Tsv({"generate", "--nodes", "30000"}));
  Tsv({"train", "orfp", "--sweeps", "1", "--dim", "32"});
  Stop(SIGTERM);
  Start();
  const uint64_t peak = 1024 * NumberIn("status", "VmPeak:");
  Stop(SIGTERM);
  for (const int megabytes : {12, 16, 20, 24, 32, 48}) {
    SCOPED_TRACE(megabytes);
    Start({"--no-auto-train"}, {"prlimit", fmt::format("--as={}", peak + (megabytes << 20))});
    const Outcome deletion = Linkrec({"delete-node", "--wait", std::to_string(megabytes)});
    EXPECT_TRUE(deletion.status == 0 || testing::Value(deletion.err, HasSubstr("memory")))
        << deletion.err;
    EXPECT_THAT(Linkrec({"node", std::to_string(megabytes)}).err, HasSubstr("no node"));
    // While a model is cleaned in the background, any call may find no memory for a moment.
    EXPECT_TRUE(Eventually([&] { return Linkrec({"add", "a", "b"}).status == 0; }));
    EXPECT_TRUE(Eventually([&] { return Linkrec({"recommend", "1"}).status == 0; }));
    const int signal = megabytes % 8 == 0 ? SIGTERM : SIGKILL;
    const Outcome ended = Stop(signal);
    ASSERT_EQ(ended.status, signal == SIGTERM ? 0 : 128 + SIGKILL) << ended.err;
  }
  Start();
  Tsv({"add", "leaver", "1"});
  Tsv({"delete-node", "--wait", "leaver"});
  EXPECT_FALSE(StoreHas("leaver"));
  Tsv({"recommend", "1", "--scorer", "orfp"});
}

TEST_F(ResourcesTest, RaisesItsLimitOnOpenFiles) {
  Stop(SIGTERM);
  Start({}, {"prlimit", "--nofile=100:900"});
  EXPECT_EQ(NumberIn("limits", "Max open files"), 900);
}

TEST_F(ResourcesTest, TooManyConnectionsLeaveTheStoreWorkingAndPass) {
  RaiseFileLimit();
  Stop(SIGTERM);
  Start({"--no-auto-train", "--backup-dir", folder_.path() / "backups"},
        {"prlimit", "--nofile=256"});
  Tsv({"add", "a", "b"});
  const Client early({.address = address_});
  ASSERT_OK(early.Health());
  {
    std::vector<int> flood(400);
    const absl::Cleanup hang_up = [&] { std::ranges::for_each(flood, close); };
    std::ranges::generate(flood, [&] { return Connect(); });
    EXPECT_THAT(server_->AwaitLog("new connections are refused"), HasSubstr("ulimit -n"));
    // Both of these open files.
    v1::DeleteNodesRequest deletion;
    deletion.add_nodes("a");
    EXPECT_OK(early.DeleteNodes(deletion));
    EXPECT_OK(early.CreateBackup({}));
  }
  EXPECT_TRUE(Eventually([&] { return Linkrec({"health", "--live"}).status == 0; }));
  Tsv({"add", "c", "d"});
}

TEST_F(ResourcesTest, AcceptsAgainAfterItHadNoDescriptorAtAll) {
  const std::string pid = std::to_string(server_->pid());
  OutputOf({"prlimit", "--pid", pid, "--nofile=4:"});
  const int waiting = Connect();
  EXPECT_THAT(server_->AwaitLog("connections have to wait"), HasSubstr("Too many open files"));
  // The kernel still completes connections, so only a call shows that none is served.
  EXPECT_NE(Linkrec({"--timeout", "1", "health", "--live"}).status, 0);
  OutputOf({"prlimit", "--pid", pid, "--nofile=1000:"});
  close(waiting);
  EXPECT_EQ(Tsv({"health", "--live"}), "status\nalive\n");
}

TEST_F(ResourcesTest, AFatalSignalLeavesItsNameAndAStackInTheLog) {
  Stop(SIGTERM);
  Process server({"prlimit", "--core=0", PathOf("linkrecd"), "--data", data_, "--listen",
                  "127.0.0.1:0", "--log-format", "json"});
  server.AwaitLog("listening on ");
  // A signal for the whole process could reach another thread, whose stack has no main.
  ASSERT_EQ(tgkill(server.pid(), server.pid(), SIGABRT), 0);
  const Outcome outcome = server.Wait();
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
  std::istringstream log(outcome.err);
  std::string critical;
  for (std::string line; std::getline(log, line);) {
    const auto entry = nlohmann::json::parse(line);
    if (entry.at("level") == "critical") critical += entry.at("message").get<std::string>();
  }
  EXPECT_THAT(critical, testing::AllOf(HasSubstr("ending on SIGABRT"), HasSubstr(" main (")));
}

}  // namespace
}  // namespace linkrec
