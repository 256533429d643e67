// Two generated graphs of the same mean degree, one ten times as large as the other.

#include <fstream>

#include "fmt/os.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/postgres_peer.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

struct Costs {
  double import;
  double training;
  double median_query;
};

// Copies a generated graph's file, but gives one link in 200 another target. That is a link to
// remove and one to add, so the difference has about 1% as many links as the graph.
void WriteChangedCopy(const std::string& from, const std::string& to, uint32_t nodes) {
  std::ifstream links(from);
  auto copy = fmt::output_file(to);
  uint64_t count = 0;
  for (uint32_t source = 0, target = 0; links >> source >> target;)
    copy.print("{}\t{}\n", source, ++count % 200 == 0 ? (target + nodes / 2) % nodes : target);
}

void MeasureSync(const std::string& name, const std::string& file, uint32_t nodes, double import) {
  const std::string changed = file + ".changed";
  WriteChangedCopy(file, changed, nodes);
  const ScratchServer server;
  Comparison{name, "sync into an empty graph / import", "s", server.Run({"import", "--sync", file}),
             import}
      .AtMost(2);
  server.AwaitRest();
  Comparison{name, "sync with 1% differing / import", "s",
             server.Run({"import", "--sync", changed}), import}
      .AtMost(2);
}

Costs Measure(uint64_t wanted_links, bool is_larger, const BenchSettings& settings) {
  const std::string name = fmt::format("{:g}M links", wanted_links / 1e6);
  const uint32_t nodes = wanted_links / 20;
  const TempFolder files;
  const std::string file = files.path() / "links.tsv";
  WriteGeneratedGraph(file, nodes);

  ScratchServer server;
  Costs costs{.import = server.Run({"import", file})};
  const double links = OrThrow(server.callers().client().GetStats({})).graph().edges();
  server.AwaitRest();
  if (is_larger) {
    Comparison{name, "memory after import / links", "bytes", server.ResidentBytes(), links}.AtMost(
        24);
    MeasureSync(name, file, nodes, costs.import);
  } else {
    Comparison{name, "import / PostgreSQL", "links/s", links / costs.import,
               links / PostgresPeer().Import(file)}
        .AtLeast(2);
  }
  Comparison{name, "restart / import", "s", server.Restart(), costs.import}.AtMost(1.0 / 3);
  server.AwaitRest();
  const double without_models = server.ResidentBytes();
  if (is_larger)
    Comparison{name, "memory after restart / links", "bytes", without_models, links}.AtMost(24);

  costs.training = server.Run({"train"});
  if (is_larger)
    Comparison{name, "peak memory in training / links", "bytes", server.PeakBytes(), links}
        .ForTheRecord();
  Comparison{name, "restart with models / import", "s", server.Restart(), costs.import}.AtMost(1.0 /
                                                                                               3);
  server.AwaitRest();
  if (is_larger) {
    Comparison{name, "memory of the models / nodes", "bytes",
               server.ResidentBytes() - without_models, 1.0 * nodes}
        .ForTheRecord();
  }
  costs.median_query = 1000 * server.callers()
                                  .Recommend({1, settings.seconds}, v1::SCORER_AUTO, nodes)
                                  .latencies.Quantile(0.5);
  return costs;
}

}  // namespace

void BenchScale(const BenchSettings& settings) {
  const Costs small = Measure(settings.links, false, settings);
  const Costs large = Measure(10 * settings.links, true, settings);
  const std::string name =
      fmt::format("{:g}M / {:g}M links", settings.links / 1e5, settings.links / 1e6);
  Comparison{name, "import", "s", large.import, small.import}.AtMost(13);
  Comparison{name, "training", "s", large.training, small.training}.AtMost(13);
  Comparison{name, "median of auto", "ms", large.median_query, small.median_query}.AtMost(2);
}

}  // namespace linkrec
