// Three replicas on three NATS servers, all on this machine, against a single server.

#include <future>
#include <thread>

#include "tests/bench/bench_support.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"
#include "tests/support/cluster.h"

namespace linkrec {
namespace {

constexpr uint64_t kUsers = 50'000;
constexpr int kFailovers = 3;

// Sends one until it is acknowledged, and returns its revision.
uint64_t WriteOne(const Client& client) {
  v1::WriteLinksRequest request;
  v1::Link& link = *request.add_mutations()->mutable_add();
  link.set_source("0");
  link.set_target("1");
  for (int attempt = 0; attempt < 6000;
       ++attempt, std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    if (const auto written = client.WriteLinks(request); written.ok()) return written->revision();
  }
  throw std::runtime_error("the replicas take no write");
}

// From a write's acknowledgement to a read of it, under 1,000 other writes a second.
double MedianReadAfterWrite(const Callers& writers, const Client& reader, double seconds) {
  auto load = std::async(std::launch::async, [&] { writers.Write({8, seconds, 1000}, kUsers); });
  Latencies latencies;
  while (load.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
    v1::GetStatsRequest request;
    request.set_min_revision(WriteOne(writers.client()));
    latencies.Add(Seconds([&] { OrThrow(reader.GetStats(request)); }));
  }
  load.get();
  return 1000 * latencies.Quantile(0.5);
}

}  // namespace

void BenchReplicas(const BenchSettings& settings) {
  const ScratchServer single;
  Cluster cluster(3);
  for (const int replica : {0, 1, 2}) cluster.StartReplica(replica);
  for (const int replica : {0, 1, 2}) WriteOne(Client({.address = cluster.Addresses({replica})}));
  const Callers first(cluster.Addresses({0}));
  const Client second({.address = cluster.Addresses({1})});
  const auto row = [](const char* measure, const char* unit, double ours, double theirs) {
    Comparison{"replicas", measure, unit, ours, theirs}.ForTheRecord();
  };

  const LoadPlan many{32, settings.seconds};
  row("synced writes / single server", "calls/s", first.Write(many, kUsers).rate(),
      single.callers().Write(many, kUsers).rate());
  const auto median = [&](const Callers& callers) {
    return 1000 * callers.Write({1, settings.seconds / 2}, kUsers).latencies.Quantile(0.5);
  };
  const double write = median(first);
  row("one write / single server", "ms", write, median(single.callers()));
  row("reading a write on another replica / on the same", "ms",
      MedianReadAfterWrite(first, second, settings.seconds / 2),
      MedianReadAfterWrite(first, first.client(), settings.seconds / 2));

  double longest = 0;
  const Client any({.address = cluster.Addresses({0, 1, 2})});
  for (int i = 0; i < kFailovers; ++i) {
    const int leader = cluster.Leader();
    cluster.KillNats(leader);
    longest = std::max(longest, Seconds([&] { WriteOne(any); }));
    cluster.StartNats(leader);
    std::this_thread::sleep_for(std::chrono::seconds(3));
  }
  row("longest of 3 writes after killing NATS's leader / usual", "ms", 1000 * longest, write);

  const Client fresh({.address = cluster.Addresses({0, 1, 2})});
  WriteOne(first.client());
  WriteOne(second);
  WriteOne(fresh);
  cluster.KillReplica(0);
  row("write after killing its replica / usual", "ms", 1000 * Seconds([&] { WriteOne(fresh); }),
      write);
}

}  // namespace linkrec
