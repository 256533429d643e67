#include "client/cli/attribution.h"
#include "client/cli/commands.h"
#include "client/files/edge_reader.h"
#include "client/files/line_reader.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

struct RecommendArguments {
  std::vector<std::string> nodes;
  std::string file;
  uint64_t length = kDefaultListLength;
  std::string scorer = "auto";
  bool no_follow_backs = false;
};

absl::StatusOr<std::vector<std::string>> ReadIds(const std::string& path) {
  LINKREC_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(path));
  std::vector<std::string> ids;
  while (true) {
    LINKREC_ASSIGN_OR_RETURN(const auto line, lines.Next());
    if (!line) return ids;
    if (line->empty()) continue;
    if (const absl::Status status = CheckIds({ids.emplace_back(*line)}); !status.ok()) {
      return lines.Fault(MessageOf(status));
    }
  }
}

void AddList(const v1::BatchRecommendResponse::List& list, const Attribution& by, RowWriter& rows) {
  uint64_t rank = 0;
  for (const v1::Suggestion& item : list.suggestions()) {
    by.AddRow({list.node(), ++rank, item.candidate(), item.score(),
               CellIf(item.has_probability(), item.probability()), WordFor(item.origin()),
               CellIf(item.has_model_probability(), item.model_probability())},
              rows);
  }
}

absl::Status Recommend(const Session& session, const RecommendArguments& arguments) {
  if (arguments.nodes.empty() == arguments.file.empty()) {
    return absl::InvalidArgumentError("recommend takes either nodes or --from-file");
  }
  std::vector<std::string> nodes = arguments.nodes;
  LINKREC_RETURN_IF_ERROR(CheckIds(nodes));
  if (!arguments.file.empty()) {
    LINKREC_ASSIGN_OR_RETURN(nodes, ReadIds(arguments.file));
  }

  auto request = session.NewRequest<v1::BatchRecommendRequest>();
  request.set_limit(arguments.length);
  request.set_scorer(EnumFor<v1::Scorer>(arguments.scorer));
  request.set_no_follow_backs(arguments.no_follow_backs);
  RowWriter rows(session.FormatOr(),
                 Attribution::After({"node", "rank", "candidate", "score", "probability", "origin",
                                     "model_probability"},
                                    session.FormatOr()));
  Attribution by;
  for (auto next = nodes.begin(); next != nodes.end();) {
    const auto end = next + std::min<size_t>(nodes.end() - next, MaxBatchNodes(arguments.length));
    request.mutable_nodes()->Assign(next, end);
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.BatchRecommend(request));
    by.Take(response);
    for (const auto& list : response.lists()) AddList(list, by, rows);
    next = end;
  }
  return by.Finish(rows);
}

struct PredictArguments {
  std::vector<std::string> pair;
  std::string file;
  ColumnFlags columns{.time = "none"};
  std::string scorer = "auto";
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
              rows);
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
    LINKREC_ASSIGN_OR_RETURN(auto reader, EdgeReader::Open(arguments.file, arguments.columns));
    while (true) {
      LINKREC_ASSIGN_OR_RETURN(const auto row, reader.Next());
      if (!row) break;
      LINKREC_RETURN_IF_ERROR(ask(row->source, row->target));
    }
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
  return PrintRecord(session.FormatOr(), {{"node", arguments.node},
                                          {"out_degree", uint64_t{node.out_degree()}},
                                          {"in_degree", uint64_t{node.in_degree()}},
                                          {"popularity", node.popularity()},
                                          {"revision", node.revision()}});
}

}  // namespace

void DeclareQueryCommands(CommandSpec& root) {
  CommandSpec recommend = root.Subcommand("recommend", "Suggest whom a node should follow");
  auto& lists = recommend.Runs(Recommend);
  recommend.Words("NODE", lists.nodes, "Who gets the suggestions")
      .Text("--from-file FILE", lists.file, "Read the nodes from a file, one a line; - is stdin")
      .Number("-L,--limit N", lists.length, 1, kMaxListLength, "Suggestions for each node")
      .Choice("--scorer S", lists.scorer, WordsFor<v1::Scorer>(), "How to rank")
      .Flag("--no-follow-backs", lists.no_follow_backs, "Leave out the node's followers")
      .Examples({"linkrec recommend alice bob -L 5",
                 "linkrec --format tsv recommend --from-file users.txt --scorer adamic-adar"});

  CommandSpec predict = root.Subcommand("predict", "Score how likely A is to follow B");
  auto& pairs = predict.Runs(Predict);
  predict.Words("NODES", pairs.pair, "A and B")
      .Text("--from-file FILE", pairs.file, "Read the pairs from an edge file; - is stdin")
      .Choice("--scorer S", pairs.scorer, WordsFor<v1::Scorer>(), "How to score")
      .Examples({"linkrec predict alice carol", "linkrec predict --from-file pairs.tsv"});
  DeclareColumnFlags(predict, pairs.columns);

  CommandSpec node = root.Subcommand("node", "Show a node's degrees and popularity, or its links");
  auto& shown = node.Runs(ShowNode);
  node.Required("NODE", shown.node, "The node's id")
      .Choice("--links D", shown.links, WordsFor<v1::Direction>(), "List its links instead")
      .Examples({"linkrec node alice", "linkrec node alice --links in"});
}

}  // namespace linkrec
