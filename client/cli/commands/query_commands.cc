#include <limits>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/output/attribute_values.h"
#include "client/cli/output/attribution.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

struct PredictArguments {
  std::vector<std::string> pair;
  std::string file;
  FileOptions options{.time_column = "none", .use = RowUse::kQuery};
  std::string scorer = "auto";
  uint64_t model = 0;
};

// Asks about the request's pairs, and clears them.
absl::Status AddPredictions(const Session& session, v1::PredictRequest& request, Attribution& by,
                            RowWriter& rows) {
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.Predict(request));
  if (response.predictions_size() != request.pairs_size()) {
    return absl::InternalError("the server did not answer every pair");
  }
  by.Take(response);
  for (int i = 0; i < request.pairs_size(); ++i) {
    const v1::Prediction& answer = response.predictions(i);
    by.AddRow({request.pairs(i).source(), request.pairs(i).target(), answer.score(),
               CellIf(answer.has_probability(), answer.probability()),
               CellIf(answer.has_model_probability(), answer.model_probability()), answer.linked()},
              answer.cut(), rows);
  }
  request.clear_pairs();
  return absl::OkStatus();
}

absl::Status Predict(const Session& session, const PredictArguments& arguments) {
  if (arguments.pair.size() != (arguments.file.empty() ? 2 : 0)) {
    return absl::InvalidArgumentError("predict takes either two nodes or --from-file");
  }
  auto request = session.NewRequest<v1::PredictRequest>();
  request.set_scorer(EnumFor<v1::Scorer>(arguments.scorer));
  request.set_model_version(arguments.model);
  RowWriter rows(session.FormatOr(), Attribution::After({"source", "target", "score", "probability",
                                                         "model_probability", "linked"},
                                                        session.FormatOr()));
  Attribution by;
  const auto ask = [&](std::string_view source, std::string_view target) {
    v1::Pair& pair = *request.add_pairs();
    pair.mutable_source()->assign(source);
    pair.mutable_target()->assign(target);
    return request.pairs_size() < static_cast<int>(kMaxBatchSize)
               ? absl::OkStatus()
               : AddPredictions(session, request, by, rows);
  };
  if (arguments.file.empty()) {
    LINKREC_RETURN_IF_ERROR(CheckIds(arguments.pair));
    LINKREC_RETURN_IF_ERROR(ask(arguments.pair[0], arguments.pair[1]));
  } else {
    LINKREC_RETURN_IF_ERROR(ForEachRow(arguments.file, arguments.options, [&](const EdgeRow& row) {
      return ask(row.source, row.target);
    }));
  }
  LINKREC_RETURN_IF_ERROR(AddPredictions(session, request, by, rows));
  return by.Finish(rows);
}

struct NodeArguments {
  std::string node;
  std::string links;
};

absl::Status ListLinks(const Session& session, const NodeArguments& arguments) {
  auto request = session.NewRequest<v1::ListLinksRequest>();
  request.set_node(arguments.node);
  request.set_direction(EnumFor<v1::Direction>(arguments.links));
  request.set_page_size(kMaxPageSize);
  RowWriter rows(session.FormatOr(), {"source", "target", "time"});
  do {
    LINKREC_ASSIGN_OR_RETURN(const auto page, session.client.ListLinks(request));
    for (const v1::Link& link : page.links()) {
      rows.Add({link.source(), link.target(), CellIf(link.has_time(), link.time())});
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return rows.Finish();
}

absl::Status ShowNode(const Session& session, const NodeArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckIds({arguments.node}));
  if (!arguments.links.empty()) return ListLinks(session, arguments);
  auto request = session.NewRequest<v1::GetNodeRequest>();
  request.set_node(arguments.node);
  LINKREC_ASSIGN_OR_RETURN(const auto node, session.client.GetNode(request));
  Record record = {{"node", arguments.node},
                   {"out_degree", uint64_t{node.out_degree()}},
                   {"in_degree", uint64_t{node.in_degree()}},
                   {"popularity", node.popularity()},
                   {"revision", node.revision()}};
  // A table has a line for each attribute, and scripts get one object.
  const bool is_table = session.FormatOr() == Format::kTable;
  Record attributes;
  for (const v1::Attribute& attribute : node.attributes()) {
    const Structured values = ShownValues(attribute.values(), /*as_list=*/false);
    if (is_table) record.emplace_back("attribute", attribute.name() + ": " + values.words);
    attributes.emplace_back(attribute.name(), values);
  }
  if (!is_table) record.emplace_back("attributes", Structured{JsonOf(attributes)});
  return PrintRecord(session.FormatOr(), record);
}

}  // namespace

void DeclareQueryCommands(CommandSpec& root) {
  CommandSpec predict = root.Subcommand("predict", "Score how likely A is to follow B");
  auto& pairs = predict.Runs(Predict);
  predict.Words("NODES", pairs.pair, "A and B")
      .Text("--from-file FILE", pairs.file, "Read the pairs from an edge file; - is stdin")
      .Choice("--scorer S", pairs.scorer, WordsFor<v1::Scorer>(), "How to score")
      .Number("--model N", pairs.model, 1, std::numeric_limits<uint64_t>::max(),
              "Use this stored model, and not the served one")
      .Examples({"linkrec predict alice carol", "linkrec predict --from-file pairs.tsv"});
  DeclareFileFlags(predict, pairs.options);

  CommandSpec node =
      root.Subcommand("node", "Show a node's degrees, popularity and attributes, or its links");
  auto& shown = node.Runs(ShowNode);
  node.Required("NODE", shown.node, "The node's id")
      .Choice("--links D", shown.links, WordsFor<v1::Direction>(), "List its links instead")
      .Examples({"linkrec node alice", "linkrec node alice --links in"});
}

}  // namespace linkrec
