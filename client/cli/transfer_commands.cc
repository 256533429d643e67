#include "client/cli/commands.h"
#include "client/files/edge_reader.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

struct ImportArguments {
  std::string file;
  bool undirected = false;
  ColumnFlags columns;
};

absl::Status FillMessage(EdgeReader& reader, v1::ImportLinksRequest& message) {
  while (message.links_size() < static_cast<int>(kMaxBatchSize)) {
    LINKREC_ASSIGN_OR_RETURN(const auto row, reader.Next());
    if (!row) {
      message.set_commit(true);
      break;
    }
    v1::Link& link = *message.add_links();
    link.mutable_source()->assign(row->source);
    link.mutable_target()->assign(row->target);
    if (row->time) link.set_time(*row->time);
  }
  return absl::OkStatus();
}

absl::Status Import(const Session& session, const ImportArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(auto reader, EdgeReader::Open(arguments.file, arguments.columns));
  const auto result = session.client.ImportLinks([&](v1::ImportLinksRequest& message) {
    message.set_graph(session.graph);
    message.set_undirected(arguments.undirected);
    return FillMessage(reader, message);
  });
  if (ReasonOf(result.status()) == "DIRECTION_MISMATCH") {
    return Error(Reason::kDirectionMismatch,
                 "graph {} is {} --undirected, or choose another --graph", Quoted(session.graph),
                 arguments.undirected ? "directed: leave out" : "undirected: add");
  }
  LINKREC_RETURN_IF_ERROR(result.status());
  return PrintRecord(session.FormatOr(), {{"added", result->added()},
                                          {"repeated", result->repeated()},
                                          {"self_links", result->self_links()},
                                          {"revision", result->revision()}});
}

absl::Status Export(const Session& session) {
  RowWriter rows(session.FormatOr(Format::kTsv), {"source", "target", "time"});
  bool undirected = false;
  const auto print = [&](const v1::ExportLinksResponse& message) {
    for (const v1::Link& link : message.links()) {
      rows.Add({link.source(), link.target(), CellIf(link.has_time(), link.time())});
    }
    undirected = message.undirected();
    return absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(
      session.client.ExportLinks(session.NewRequest<v1::ExportLinksRequest>(), print));
  if (undirected) Note("the graph is undirected: import these links with --undirected");
  return rows.Finish();
}

}  // namespace

void DeclareTransferCommands(CommandSpec& root) {
  CommandSpec import =
      root.Subcommand("import", "Add all links of a file, or none if it has a fault");
  auto& arguments = import.Runs(Import);
  import
      .Required("FILE", arguments.file,
                "A link a row, as source, target and maybe time; - is stdin")
      .Flag("--undirected", arguments.undirected, "Each link counts in both directions");
  DeclareColumnFlags(import, arguments.columns);
  import.Text("--time-column C", arguments.columns.time, "The times' column, or none")
      .Examples({"linkrec import follows.tsv",
                 "linkrec --graph friends import friends.csv --undirected",
                 "linkrec import dump.csv --source-column fan --target-column star"});

  root.Subcommand("export", "Print all links of one revision, as tsv by default")
      .Runs(Export)
      .Examples({"linkrec export > follows.tsv"});
}

}  // namespace linkrec
