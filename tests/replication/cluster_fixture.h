#pragma once

#include "client/client.h"
#include "tests/support/cluster.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace linkrec {

class ClusterFixture : public testing::Test {
 protected:
  explicit ClusterFixture(int nats_servers) : cluster_(nats_servers) {}

  void TearDown() override {
    EXPECT_EQ(cluster_.Deaths(), "");
    if (HasFailure()) std::cerr << cluster_.Logs();
  }

  // Like Eventually, but gives up at once when a replica or a NATS server has died.
  bool Await(const std::function<bool()>& condition) const {
    std::string deaths;
    const bool ended =
        Eventually([&] { return !(deaths = cluster_.Deaths()).empty() || condition(); }, kPatience);
    if (!deaths.empty()) ADD_FAILURE() << deaths;
    return ended && deaths.empty();
  }

  Outcome Linkrec(const std::vector<int>& replicas, Words words,
                  const std::string& input = "") const {
    words.insert(words.begin(),
                 {"linkrec", "--server", cluster_.Addresses(replicas), "--format", "tsv"});
    return Process(words, input).Wait();
  }

  // The output of a command that must succeed.
  std::string Ask(const std::vector<int>& replicas, const Words& words,
                  const std::string& input = "") const {
    const Outcome outcome = Linkrec(replicas, words, input);
    EXPECT_EQ(outcome.status, 0) << testing::PrintToString(words) << ": " << outcome.out
                                 << outcome.err;
    return outcome.out;
  }

  v1::GetReplicaResponse StatusOf(int replica) const {
    return Client({.address = cluster_.Addresses({replica})})
        .GetReplica({})
        .value_or(v1::GetReplicaResponse());
  }

  bool AwaitFault(int replica, const std::string& text) const {
    return Await([&] { return StatusOf(replica).fault().find(text) != std::string::npos; });
  }

  bool AwaitServing(const std::vector<int>& replicas) const {
    return Await([&] {
      return std::ranges::all_of(replicas, [&](int replica) {
        const v1::GetReplicaResponse status = StatusOf(replica);
        return status.ready() && status.fault().empty() && status.lag_seconds() < 1;
      });
    });
  }

  bool Start(const std::vector<int>& replicas) {
    for (const int replica : replicas) cluster_.StartReplica(replica);
    return AwaitServing(replicas);
  }

  static constexpr std::chrono::seconds kPatience{90};
  Cluster cluster_;
};

}  // namespace linkrec
