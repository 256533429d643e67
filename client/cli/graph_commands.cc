#include "client/cli/commands.h"

namespace linkrec {
namespace {

absl::Status Stats(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto stats,
                           session.client.GetStats(session.NewRequest<v1::GetStatsRequest>()));
  return PrintRecord(session.FormatOr(), {{"graph", stats.graph().name()},
                                          {"undirected", stats.graph().undirected()},
                                          {"nodes", stats.graph().nodes()},
                                          {"edges", stats.graph().edges()},
                                          {"revision", stats.revision()},
                                          {"server_version", stats.server_version()}});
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
  v1::CreateGraphRequest request;
  request.set_graph(arguments.name);
  request.set_undirected(arguments.undirected);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.CreateGraph(request));
  return PrintRecord(session.FormatOr(),
                     {{"created", arguments.name}, {"revision", response.revision()}});
}

absl::Status DeleteGraph(const Session& session, const GraphArguments& arguments) {
  v1::DeleteGraphRequest request;
  request.set_graph(arguments.name);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.DeleteGraph(request));
  return PrintRecord(session.FormatOr(),
                     {{"deleted", arguments.name}, {"revision", response.revision()}});
}

struct HealthArguments {
  uint64_t wait_seconds = 0;
};

absl::Status Health(const Session& session, const HealthArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(session.client.Health(std::chrono::seconds(arguments.wait_seconds)));
  return PrintRecord(session.FormatOr(), {{"status", std::string_view("serving")}});
}

}  // namespace

void DeclareGraphCommands(CommandSpec& root) {
  root.Subcommand("stats", "Show a graph's size")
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
  health
      .Number("--wait SECONDS", health.Runs(Health).wait_seconds, 0, 86'400,
              "Keep trying for this long")
      .Examples({"linkrec health --wait 30"});
}

}  // namespace linkrec
