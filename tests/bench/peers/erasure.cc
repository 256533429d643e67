// What deleting nodes costs, and what it leaves behind.

#include <array>
#include <atomic>
#include <thread>

#include "tests/bench/bench_support.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

constexpr double kDeletionsPerSecond = 100;

// The time of one deletion, in milliseconds.
struct Costs {
  double median;
  double processor;  // This includes the models' catching up, but not the cleaning of the files.
};

// Deletes one node a call, at a fixed rate. The n-th call of all takes another node than the
// others.
LoadResult DeleteSteadily(const ScratchServer& server, uint32_t nodes, double seconds,
                          std::atomic<uint64_t>& deleted) {
  constexpr uint64_t kLargePrime = 2'147'483'647;
  const LoadPlan plan{.clients = 8, .seconds = seconds, .rate = kDeletionsPerSecond};
  return server.callers().Run(plan, [&](const Client& client, uint64_t /*number*/) {
    v1::DeleteNodesRequest request;
    request.add_nodes(std::to_string(++deleted * kLargePrime % nodes));
    return client.DeleteNodes(request).status();
  });
}

Costs MeasureDeletions(uint64_t links, bool is_larger, const BenchSettings& settings) {
  const std::string name = fmt::format("{:g}M links", links / 1e6);
  const uint32_t nodes = links / 20;
  const TempFolder files;
  WriteGeneratedGraph(files.path() / "links.tsv", nodes);
  ScratchServer server;
  server.Run({"import", files.path() / "links.tsv"});
  const double quiet_training = server.Run({"train"});
  server.AwaitRest();

  std::atomic<uint64_t> deleted = 0;
  const double before = server.ProcessorSeconds();
  const LoadResult quiet = DeleteSteadily(server, nodes, settings.seconds, deleted);
  server.AwaitRest();
  const Costs costs{1000 * quiet.latencies.Quantile(0.5),
                    1000 * (server.ProcessorSeconds() - before) / deleted};
  if (!is_larger) return costs;

  double busy_training = 0;
  double slowest_rate = kDeletionsPerSecond;
  {
    const std::jthread deleter([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        slowest_rate =
            std::min(slowest_rate, DeleteSteadily(server, nodes, settings.seconds, deleted).rate());
      }
    });
    busy_training = server.Run({"train"});
  }
  Comparison{name, "deletions in training, slowest stretch / asked", "1/s", slowest_rate,
             kDeletionsPerSecond}
      .AtLeast(0.95);
  Comparison{name, "training with deletions / without", "s", busy_training, quiet_training}
      .ForTheRecord();
  Comparison{name, "cleaning the files / training", "s", server.Run({"delete-node", "--wait", "0"}),
             quiet_training}
      .ForTheRecord();
  return costs;
}

// Creates `count` nodes that each follow one of the first hundred, and then deletes them.
void ComeAndGo(const Client& client, uint64_t first, uint64_t count) {
  v1::WriteLinksRequest creation;
  v1::DeleteNodesRequest deletion;
  for (uint64_t node = first; node < first + count; ++node) {
    v1::Link& link = *creation.add_mutations()->mutable_add();
    link.set_source(fmt::format("guest-{}", node));
    link.set_target(std::to_string(node % 100));
    deletion.add_nodes(link.source());
  }
  OrThrow(client.WriteLinks(creation));
  OrThrow(client.DeleteNodes(deletion));
}

void MeasureChurn(const BenchSettings& settings) {
  constexpr uint64_t kNodesPerCall = 1000;
  const TempFolder files;
  WriteGeneratedGraph(files.path() / "links.tsv", 500);
  ScratchServer server;
  server.Run({"import", files.path() / "links.tsv"});
  const double fresh_training = server.Run({"train"});
  const double fresh_bytes = server.ResidentBytes();

  std::array<double, 4> peaks{};
  for (uint64_t first = 0; first < settings.churn_nodes; first += kNodesPerCall) {
    ComeAndGo(server.callers().client(), first, kNodesPerCall);
    double& peak = peaks[peaks.size() * first / settings.churn_nodes];
    peak = std::max(peak, server.ResidentBytes() / 1e6);
  }
  const std::string name = fmt::format("{:g}M nodes come and go", settings.churn_nodes / 1e6);
  Comparison{name, "memory, last quarter / second", "MB", peaks[3], peaks[1]}.AtMost(1.1);
  Comparison{name, "training after / before", "s", server.Run({"train"}), fresh_training}.AtMost(
      1.5);
  Comparison{name, "memory after / before", "MB", server.ResidentBytes() / 1e6, fresh_bytes / 1e6}
      .ForTheRecord();
}

}  // namespace

void BenchErasure(const BenchSettings& settings) {
  const Costs small = MeasureDeletions(settings.links, false, settings);
  const Costs large = MeasureDeletions(10 * settings.links, true, settings);
  const std::string name =
      fmt::format("{:g}M / {:g}M links", settings.links / 1e5, settings.links / 1e6);
  Comparison{name, "median of a deletion", "ms", large.median, small.median}.AtMost(2);
  Comparison{name, "processor time of a deletion", "ms", large.processor, small.processor}.AtMost(
      2);
  MeasureChurn(settings);
}

}  // namespace linkrec
