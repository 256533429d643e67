#include <limits>

#include "client/cli/commands.h"
#include "core/base/limits.h"
#include "core/evaluation/generators.h"

namespace linkrec {
namespace {

struct GenerateArguments {
  uint64_t nodes = SocialGraphSettings().nodes;
  double mean_degree = 0;
  double alpha = SocialGraphSettings().alpha;
  uint64_t seed = 1;
};

absl::Status Generate(const Session& session, const GenerateArguments& arguments) {
  const double densest = arguments.nodes / 2.0;
  if (arguments.mean_degree > densest) {
    return absl::InvalidArgumentError("--mean-degree can be at most half of --nodes");
  }
  SocialGraphSettings settings{.nodes = static_cast<uint32_t>(arguments.nodes),
                               .alpha = arguments.alpha,
                               .seed = arguments.seed};
  settings.mean_degree = arguments.mean_degree > 0 ? arguments.mean_degree
                                                   : std::min(settings.mean_degree, densest / 2);
  RowWriter rows(session.FormatOr(Format::kTsv), {"source", "target"});
  GenerateSocialGraph(settings, [&](NodeId source, NodeId target) {
    rows.Add({std::to_string(source), std::to_string(target)});
  });
  return rows.Finish();
}

}  // namespace

void DeclareGenerateCommand(CommandSpec& root) {
  CommandSpec generate =
      root.Subcommand("generate", "Print a random social graph as tsv; needs no server");
  auto& arguments = generate.Runs(Generate);
  generate.Number("--nodes N", arguments.nodes, 2, kMaxNodes, "Nodes, with the ids 0 to N - 1")
      .Real("--mean-degree D", arguments.mean_degree, 0.001, kMaxNodes,
            "Links a node, on average; 20 by default, fewer in a tiny graph")
      .Real("--alpha A", arguments.alpha, 1.01, 10,
            "The popularities' power law; lower gives bigger hubs")
      .Number("--seed N", arguments.seed, 0, std::numeric_limits<uint64_t>::max(),
              "The same seed gives the same graph")
      .Examples({"linkrec generate --nodes 100000 > graph.tsv",
                 "linkrec generate --nodes 500000 --mean-degree 20 | linkrec import -"});
}

}  // namespace linkrec
