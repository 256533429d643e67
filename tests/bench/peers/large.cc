// One generated graph, from its import to learned answers.

#include <thread>

#include "core/base/limits.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

// Returns the files of a generated graph, each of which one import can take.
Words WriteInParts(const TempFolder& folder, uint32_t nodes) {
  const std::string whole = folder.path() / "links";
  WriteGeneratedGraph(whole, nodes);
  if (20.0 * nodes < 0.9 * kMaxImportRows) return {whole};
  OutputOf({"split", "--lines", std::to_string(kMaxImportRows / 2), whole, whole + "-"});
  std::filesystem::remove(whole);
  Words parts;
  for (const auto& file : std::filesystem::directory_iterator(folder.path()))
    parts.push_back(file.path());
  std::ranges::sort(parts);
  return parts;
}

// Returns once the ranker is served, while the job goes on with ORFP.
void TrainRanker(const ScratchServer& server) {
  const Client& client = server.callers().client();
  server.Run({"train", "--detach"});
  while (!OrThrow(client.GetStats({})).has_auto_model()) {
    const v1::Job job = OrThrow(client.ListJobs({})).jobs(0);
    Require(job.error().empty(), job.error());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

}  // namespace

void BenchLarge(const BenchSettings& settings) {
  const std::string name = fmt::format("{:g}M links", settings.large_links / 1e6);
  const uint32_t nodes = settings.large_links / 20;
  const TempFolder folder;
  const Words files = WriteInParts(folder, nodes);
  const ScratchServer server;
  const Client& client = server.callers().client();
  double import = 0;
  for (const std::string& file : files) import += server.Run({"import", file});
  const double links = OrThrow(client.GetStats({})).graph().edges();
  Comparison{name, "peak memory of the import / links", "bytes", server.PeakBytes(), links}
      .ForTheRecord();

  const double learning = Seconds([&] { TrainRanker(server); });
  Comparison{name, "from the import to learned answers / import", "s", learning, import}.AtMost(2);
  Comparison{name, "peak memory until then / links", "bytes", server.PeakBytes(), links}.AtMost(28);
  Require(OrThrow(client.GetStats({})).auto_model().ranker().scorer() == v1::SCORER_RANKER,
          "a formula has beaten the ranker");

  v1::CancelJobRequest orfp;
  orfp.set_id(OrThrow(client.ListJobs({})).jobs(0).id());
  std::this_thread::sleep_for(std::chrono::duration<double>(settings.seconds));
  fmt::print(stderr, "{}: the job says: {}\n", name, OrThrow(client.ListJobs({})).jobs(0).stage());
  OrThrow(client.CancelJob(orfp));
  server.AwaitRest();
  const Latencies times =
      server.callers().Recommend({1, settings.seconds}, v1::SCORER_AUTO, nodes).latencies;
  Comparison{name, "p99 of auto / its median", "ms", 1000 * times.Quantile(0.99),
             1000 * times.Quantile(0.5)}
      .ForTheRecord();
  Comparison{name, "memory with the ranker / links", "bytes", server.ResidentBytes(), links}
      .ForTheRecord();
}

}  // namespace linkrec
