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
    for (int index = 0; HasFailure() && index < 5; ++index)
      std::cerr << "replica " << index << ":\n" << cluster_.LogOf(index);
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

  v1::GetReplicaResponse StandingOf(int replica) const {
    return Client({.address = cluster_.Addresses({replica})})
        .GetReplica({})
        .value_or(v1::GetReplicaResponse());
  }

  bool AwaitFault(int replica, const std::string& text) const {
    return Eventually([&] { return StandingOf(replica).fault().find(text) != std::string::npos; },
                      kPatience);
  }

  bool AwaitServing(const std::vector<int>& replicas) const {
    return Eventually(
        [&] {
          return std::ranges::all_of(replicas, [&](int replica) {
            const v1::GetReplicaResponse status = StandingOf(replica);
            return status.ready() && status.fault().empty() && status.lag_seconds() < 1;
          });
        },
        kPatience);
  }

  bool Start(const std::vector<int>& replicas) {
    for (const int replica : replicas) cluster_.StartReplica(replica);
    return AwaitServing(replicas);
  }

  static constexpr std::chrono::seconds kPatience{90};
  Cluster cluster_;
};

}  // namespace linkrec
