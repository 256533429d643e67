// SIGKILL at random moments. LINKREC_CRASHES sets how many.

#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include "client/client.h"
#include "tests/e2e/programs.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

constexpr uint32_t kWriteSize = 40;
constexpr uint32_t kImportSize = 3000;

// Each batch links a node of its own to the same targets as every other.
void AddLinks(const std::string& source, uint32_t first, uint32_t end, const auto& new_link) {
  for (uint32_t i = first; i < end; ++i) {
    v1::Link& link = *new_link();
    link.set_source(source);
    link.set_target(std::to_string(i));
  }
}

bool Write(const Client& client, const std::string& source) {
  v1::WriteLinksRequest request;
  AddLinks(source, 0, kWriteSize, [&] { return request.add_mutations()->mutable_add(); });
  return client.WriteLinks(request).ok();
}

bool Import(const Client& client, const std::string& source) {
  uint32_t sent = 0;
  return client
      .ImportLinks([&](v1::ImportLinksRequest& message) {
        AddLinks(source, sent, sent + kImportSize / 3, [&] { return message.add_links(); });
        message.set_commit((sent += kImportSize / 3) == kImportSize);
        return absl::OkStatus();
      })
      .ok();
}

bool WriteAndDelete(const Client& client, const std::string& source) {
  v1::DeleteNodesRequest request;
  request.set_wait(true);
  request.add_nodes(source);
  return Write(client, source) && client.DeleteNodes(request).ok();
}

// Returns the version of the last model that was acknowledged.
uint64_t TrainUntilKilled(const Client& client) {
  v1::TrainRequest request;
  request.set_graph("learning");
  request.set_orfp_only(true);
  request.mutable_orfp()->set_sweeps(2);
  uint64_t version = 0;
  const auto note = [&](const v1::TrainResponse& response) {
    version = std::max(version, response.job().model().version());
    return absl::OkStatus();
  };
  while (client.Train(request, note).ok()) {
  }
  return version;
}

struct Activity {
  bool (*perform)(const Client&, const std::string&);
  uint32_t links_when_done;
  uint32_t links_on_the_way;  // besides none
};

constexpr std::array<Activity, 4> kActivities = {{{Write, kWriteSize, kWriteSize},
                                                  {Write, kWriteSize, kWriteSize},
                                                  {Import, kImportSize, kImportSize},
                                                  {WriteAndDelete, 0, kWriteSize}}};

class CrashTest : public ProgramsTest {
 protected:
  std::string Name(size_t activity, int number) const {
    return fmt::format("{}-{}-{}", round_, activity, number);
  }

  void WorkUntilKilled(std::chrono::microseconds time) {
    const Client client({.address = address_});
    std::vector<std::jthread> threads;
    threads.emplace_back([&] { version_ = std::max(version_, TrainUntilKilled(client)); });
    for (size_t i = 0; i < kActivities.size(); ++i) {
      threads.emplace_back([&, i] {
        for (done_[i] = 0; kActivities[i].perform(client, Name(i, done_[i]));) ++done_[i];
      });
    }
    std::this_thread::sleep_for(time);
    Stop(SIGKILL);
  }

  void ExpectAllThere() {
    const Client client({.address = address_});
    for (size_t i = 0; i < kActivities.size(); ++i) {
      for (int number = 0; number <= done_[i]; ++number) {
        v1::GetNodeRequest request;
        request.set_node(Name(i, number));
        const uint32_t links = client.GetNode(request).value_or(v1::GetNodeResponse()).out_degree();
        if (number < done_[i]) {
          ASSERT_EQ(links, kActivities[i].links_when_done) << request.node();
        } else {
          ASSERT_THAT(links, testing::AnyOf(0, kActivities[i].links_on_the_way)) << request.node();
        }
        links_ += links;
      }
    }
    // Which covers all earlier rounds.
    EXPECT_EQ(Must(client.GetStats({})).graph().edges(), links_);
    v1::GetStatsRequest learning;
    learning.set_graph("learning");
    EXPECT_GE(Must(client.GetStats(learning)).orfp_model().version(), version_);
  }

  int round_ = 0;
  std::array<int, kActivities.size()> done_{};
  uint64_t links_ = 0;
  uint64_t version_ = 0;
};

TEST_F(CrashTest, NoAcknowledgedWriteIsLostAndNoBatchIsSplit) {
  const char* asked = std::getenv("LINKREC_CRASHES");  // NOLINT(concurrency-mt-unsafe)
  Tsv({"graphs", "create", "default"});
  Tsv({"--graph", "learning", "import", "-"}, Tsv({"generate", "--nodes", "100"}));
  std::mt19937 random(1);
  for (; round_ < (asked == nullptr ? 15 : std::stoi(asked)) && !HasFailure(); ++round_) {
    WorkUntilKilled(std::chrono::microseconds(random() % 200'000));
    if (round_ % 5 == 4) {
      // And once more while it recovers.
      const Process recovering(
          {"linkrecd", "--data", data_, "--listen", "127.0.0.1:0", "--no-auto-train"});
      recovering.AwaitLog("is opening");
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
    }
    Start();
    ExpectAllThere();
  }
  EXPECT_GT(links_, 0);
  Stop(SIGTERM);
  EXPECT_THAT(OutputOf({"linkrecd", "check", "--data", data_}),
              testing::HasSubstr("the store is sound"));
}

}  // namespace
}  // namespace linkrec
