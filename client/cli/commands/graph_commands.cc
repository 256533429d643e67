#include <ctime>

#include "client/cli/commands/commands.h"

namespace linkrec {
namespace {

absl::Status Stats(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto stats,
                           session.client.GetStats(session.NewRequest<v1::GetStatsRequest>()));
  const v1::Scorer answerer =
      stats.has_auto_model() ? stats.auto_model().ranker().scorer() : v1::SCORER_PI;
  Record record = {{"graph", stats.graph().name()},  {"undirected", stats.graph().undirected()},
                   {"nodes", stats.graph().nodes()}, {"edges", stats.graph().edges()},
                   {"revision", stats.revision()},   {"training", stats.training()},
                   {"auto", WordFor(answerer)}};
  const auto add_model = [&](const std::string& name, const v1::ModelInfo& model) {
    const bool exists = model.version() > 0;
    record.insert(record.end(),
                  {{name + "_model", CellIf(exists, model.version())},
                   {name + "_age_seconds", CellIf(exists, std::time(nullptr) - model.trained_at())},
                   {name + "_age_edits",
                    CellIf(exists, stats.edits() - std::min(model.graph_edits(), stats.edits()))}});
  };
  add_model("auto", stats.auto_model());
  add_model("orfp", stats.orfp_model());
  record.emplace_back("server_version", stats.server_version());
  record.emplace_back("rolled_back", stats.rolled_back());
  record.emplace_back("pending_erasures", stats.pending_erasures());
  record.emplace_back("pending_since", CellIf(stats.has_pending_since(), stats.pending_since()));
  record.emplace_back("erased_ids", stats.erased_ids());
  return PrintRecord(session.FormatOr(), record);
}

absl::Status ListGraphs(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.ListGraphs({}));
  RowWriter rows(session.FormatOr(), {"graph", "undirected", "nodes", "edges"});
  for (const v1::GraphInfo& graph : response.graphs()) {
    rows.Add({graph.name(), graph.undirected(), graph.nodes(), graph.edges()});
  }
  return rows.Finish();
}

struct GraphArguments {
  std::string name;
  bool undirected = false;
};

absl::Status CreateGraph(const Session& session, const GraphArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckGraphName(arguments.name));
  v1::CreateGraphRequest request;
  request.set_graph(arguments.name);
  request.set_undirected(arguments.undirected);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.CreateGraph(request));
  return PrintRecord(session.FormatOr(),
                     {{"created", arguments.name}, {"revision", response.revision()}});
}

absl::Status DeleteGraph(const Session& session, const GraphArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckGraphName(arguments.name));
  v1::DeleteGraphRequest request;
  request.set_graph(arguments.name);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DeleteGraph(request));
  return PrintRecord(session.FormatOr(),
                     {{"deleted", arguments.name}, {"revision", response.revision()}});
}

struct HealthArguments {
  uint64_t wait_seconds = 0;
  bool live = false;
};

absl::Status Health(const Session& session, const HealthArguments& arguments) {
  if (arguments.live) {
    if (arguments.wait_seconds > 0) return Error(Reason::kInvalidField, "--live takes no --wait");
    // A server that refuses a call because it has too many is alive too.
    absl::Status answer = session.client.Ping({}).status();
    if (!answer.ok() && !HasAnyReason(answer)) return answer;
    return PrintRecord(session.FormatOr(), {{"status", "alive"}});
  }
  LINKREC_RETURN_IF_ERROR(session.client.Health(std::chrono::seconds(arguments.wait_seconds)));
  return PrintRecord(session.FormatOr(), {{"status", "serving"}});
}

}  // namespace

void DeclareGraphCommands(CommandSpec& root) {
  root.Subcommand("stats", "Show a graph's size, and the age of its models")
      .Runs(Stats)
      .Examples({"linkrec stats", "linkrec --graph friends --format json stats"});

  CommandSpec graphs = root.Subcommand("graphs", "List, create or delete graphs");
  graphs.Runs(ListGraphs)
      .Examples({"linkrec graphs", "linkrec graphs create friends --undirected",
                 "linkrec graphs delete friends"});
  graphs.Subcommand("list", "List the graphs (the default)").Runs(ListGraphs);
  CommandSpec create = graphs.Subcommand("create", "Create an empty graph");
  auto& created = create.Runs(CreateGraph);
  create.Required("NAME", created.name, "1 to 64 of the characters A-Z a-z 0-9 _ . -")
      .Flag("--undirected", created.undirected, "Each link counts in both directions");
  CommandSpec drop = graphs.Subcommand("delete", "Delete a graph for good");
  drop.Required("NAME", drop.Runs(DeleteGraph).name, "The graph");

  CommandSpec health = root.Subcommand("health", "Exit with 0 if the server answers queries");
  auto& asked = health.Runs(Health);
  health.Number("--wait SECONDS", asked.wait_seconds, 0, 86'400, "Keep trying for this long")
      .Flag("--live", asked.live, "Only ask whether it serves calls, as one that catches up does")
      .Examples({"linkrec health --wait 30", "linkrec health --live"});
}

}  // namespace linkrec
