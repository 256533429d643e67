// Giant nodes, added to a generated graph, against its ordinary ones.

#include "fmt/os.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"

namespace linkrec {
namespace {

constexpr int kStars = 5;

// "collector" follows nine ordinary nodes in ten, and "completist" all nodes that anyone follows.
// "fan" follows the stars, each of whom follows a hundred ordinary nodes.
void WriteGiants(const std::string& path, uint32_t ordinary, uint64_t followers) {
  auto file = fmt::output_file(path);
  for (uint32_t node = 0; node < ordinary; ++node) {
    if (node % 10 != 0) file.print("collector\t{}\n", node);
    file.print("completist\t{}\n", node);
  }
  for (int star = 0; star < kStars; ++star) {
    file.print("completist\tstar{}\n", star);
    file.print("fan\tstar{0}\nfan\t{0}\n", star);
    for (int node = 0; node < 100; ++node) file.print("star{}\t{}\n", star, 100 * star + node);
    for (uint64_t follower = 0; follower < followers; ++follower) {
      file.print("{}\tstar{}\n", ordinary / 2 + follower, star);
    }
  }
}

}  // namespace

void BenchGiants(const BenchSettings& settings) {
  const uint32_t ordinary = settings.followers / 9 + 1;
  const TempFolder files;
  WriteGeneratedGraph(files.path() / "ordinary.tsv", ordinary);
  WriteGiants(files.path() / "giants.tsv", ordinary, settings.followers);
  ScratchServer server;
  server.Run({"import", files.path() / "ordinary.tsv"});
  server.Run({"train"});
  const LoadPlan alone{1, settings.seconds / 4};
  const Callers& callers = server.callers();
  const auto milliseconds = [](const LoadResult& load) {
    return 1000 * load.latencies.Quantile(0.5);
  };
  const double usual = milliseconds(callers.Recommend(alone, v1::SCORER_AUTO, ordinary));
  server.Run({"import", files.path() / "giants.tsv"});
  server.AwaitRest();

  for (const auto& [node, who] :
       {std::pair("collector", fmt::format("follows {}", ordinary / 10 * 9)),
        {"completist", "follows all who have a follower"},
        {"fan", "follows five giants"},
        {"star0", "is a giant"}}) {
    v1::RecommendRequest request;
    request.set_node(node);
    const v1::RecommendResponse response = OrThrow(callers.client().Recommend(request));
    const double giant = milliseconds(callers.Run(
        alone, [&](const Client& client, uint64_t) { return client.Recommend(request).status(); }));
    Comparison{"giants", fmt::format("auto, {}{} / median", who, response.cut() ? " (cut)" : ""),
               "ms", giant, usual}
        .AtMost(50);
  }

  // From nodes that do not follow it yet.
  const double other = milliseconds(callers.Write(alone, ordinary / 2));
  const double giant = milliseconds(callers.Write(alone, ordinary / 2, "star0"));
  Comparison{"giants", "link to a giant / to another", "ms", giant, other}.AtMost(2);
}

}  // namespace linkrec
