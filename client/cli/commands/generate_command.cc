#include <limits>

#include "client/cli/commands/commands.h"
#include "core/base/limits.h"
#include "core/evaluation/generators.h"

namespace linkrec {
namespace {

// 0 stands for a default that depends on the kind of graph.
struct GenerateArguments {
  uint64_t example = 0;
  uint64_t nodes = 0;
  double mean_degree = 0;
  double alpha = 0;
  uint64_t hubs = PaperExampleSettings().hubs;
  uint64_t seed = 1;
};

template <typename Settings>
Settings SharedSettings(const GenerateArguments& arguments) {
  Settings settings{.seed = arguments.seed};
  if (arguments.nodes > 0) settings.nodes = arguments.nodes;
  if (arguments.alpha > 0) settings.alpha = arguments.alpha;
  return settings;
}

absl::Status DrawSocialGraph(const GenerateArguments& arguments, LinkSink sink) {
  auto settings = SharedSettings<SocialGraphSettings>(arguments);
  const double densest = settings.nodes / 2.0;
  if (arguments.mean_degree > densest) {
    return absl::InvalidArgumentError("--mean-degree can be at most half of --nodes");
  }
  settings.mean_degree = arguments.mean_degree > 0 ? arguments.mean_degree
                                                   : std::min(settings.mean_degree, densest / 2);
  GenerateSocialGraph(settings, sink);
  return absl::OkStatus();
}

absl::Status DrawExample(const GenerateArguments& arguments, LinkSink sink) {
  auto settings = SharedSettings<PaperExampleSettings>(arguments);
  settings.example = arguments.example;
  settings.hubs = arguments.hubs;
  if (arguments.mean_degree > 0) {
    return absl::InvalidArgumentError("--mean-degree does not go with --example");
  }
  if (settings.example == 2 && settings.hubs > settings.nodes) {
    return absl::InvalidArgumentError("--hubs can be at most --nodes");
  }
  GeneratePaperExample(settings, sink);
  return absl::OkStatus();
}

absl::Status Generate(const Session& session, const GenerateArguments& arguments) {
  RowWriter rows(session.FormatOr(Format::kTsv), {"source", "target"});
  const auto print = [&](NodeId source, NodeId target) {
    rows.Add({std::to_string(source), std::to_string(target)});
  };
  LINKREC_RETURN_IF_ERROR(arguments.example == 0 ? DrawSocialGraph(arguments, print)
                                                 : DrawExample(arguments, print));
  return rows.Finish();
}

}  // namespace

void DeclareGenerateCommand(CommandSpec& root) {
  CommandSpec generate =
      root.Subcommand("generate", "Print a random social graph as tsv; needs no server");
  auto& arguments = generate.Runs(Generate);
  generate
      .Number("--nodes N", arguments.nodes, 2, kMaxNodes,
              "Nodes, with the ids 0 to N - 1 (10000; 1000 in an example)")
      .Real("--mean-degree D", arguments.mean_degree, 0.001, kMaxNodes,
            "Links a node, on average; 20 by default, fewer in a tiny graph")
      .Real("--alpha A", arguments.alpha, 1.01, 10,
            "The popularities' power law; lower gives bigger hubs (2.5; 1.5 in examples 1 and 3)")
      .Number("--example E", arguments.example, 1, 3,
              "Draw that simulation of the latent space paper")
      .Number("--hubs H", arguments.hubs, 0, kMaxNodes, "For example 2 alone: its hubs")
      .Number("--seed N", arguments.seed, 0, std::numeric_limits<uint64_t>::max(),
              "The same seed gives the same graph")
      .Examples({"linkrec generate --nodes 100000 > graph.tsv",
                 "linkrec generate --nodes 500000 --mean-degree 20 | linkrec import -",
                 "linkrec generate --example 2 --hubs 200"});
}

}  // namespace linkrec
