#include "client/cli/commands/commands.h"
#include "client/cli/commands/condition_flags.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/commands/known_attributes.h"
#include "client/cli/output/attribution.h"
#include "client/cli/output/reasons.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

// A list of ids that are given one by one, in a file, or both.
struct IdList {
  bool given() const { return !ids.empty() || !file.empty(); }

  // `max_in_file` bounds the file alone. The server checks the sum.
  absl::StatusOr<HeldRows> Read(const FileOptions& options, size_t max_in_file) const {
    LINKREC_RETURN_IF_ERROR(CheckIds(ids));
    HeldRows rows(ids.size() + max_in_file);
    for (const std::string& id : ids) LINKREC_RETURN_IF_ERROR(rows.Add({id}));
    if (!file.empty()) LINKREC_RETURN_IF_ERROR(HoldRows(file, options, rows));
    return rows;
  }

  absl::Status AddTo(google::protobuf::RepeatedPtrField<std::string>& field,
                     const FileOptions& options) const {
    LINKREC_ASSIGN_OR_RETURN(HeldRows rows, Read(options, kMaxBatchSize));
    while (!rows.empty()) field.Add(rows.Take().source);
    return absl::OkStatus();
  }

  std::vector<std::string> ids;
  std::string file;
};

struct RecommendArguments {
  IdList nodes;
  uint64_t length = kDefaultListLength;
  std::string scorer = "auto";
  bool no_follow_backs = false;
  IdList exclude;
  IdList only;
  IdList seeds;
  std::string page;
  ConditionFlags conditions;
  std::vector<std::string> attributes;
  FileOptions file_options{.use = RowUse::kQuery};
};

class ListPrinter {
 public:
  ListPrinter(Format format, bool paged) : paged_(paged), rows_(format, Columns(format, paged)) {}

  template <typename Response, typename List>
  void Add(const Response& response, const std::string& node, const List& list) {
    by_.Take(response);
    if constexpr (requires { list.next_page_token(); }) token_ = list.next_page_token();
    uint64_t rank = 0;
    for (const v1::Suggestion& item : list.suggestions()) {
      std::vector<Cell> cells = {node,
                                 ++rank,
                                 item.candidate(),
                                 item.score(),
                                 CellIf(item.has_probability(), item.probability()),
                                 WordFor(item.origin())};
      if (!is_table())
        cells.push_back(CellIf(item.has_model_probability(), item.model_probability()));
      AddReasons(rows_.format(), item, cells);
      if (paged_ && !is_table()) cells.push_back(CellIf(!token_.empty(), token_));
      by_.AddRow(std::move(cells), list.cut(), rows_, SharedCells(rows_.format(), item));
    }
  }

  absl::Status Finish() {
    LINKREC_RETURN_IF_ERROR(by_.Finish(rows_));
    if (paged_ && is_table())
      Note(token_.empty() ? "that is the last page" : "next: --page=" + token_);
    return absl::OkStatus();
  }

 private:
  static std::vector<std::string> Columns(Format format, bool paged) {
    std::vector<std::string> columns = {"node",  "rank",        "candidate",
                                        "score", "probability", "origin"};
    if (format != Format::kTable) columns.emplace_back("model_probability");
    std::ranges::copy(ReasonColumns(format), std::back_inserter(columns));
    if (paged && format != Format::kTable) columns.emplace_back("next_page");
    columns = Attribution::After(std::move(columns), format);
    std::ranges::copy(SharedColumns(format), std::back_inserter(columns));
    return columns;
  }

  bool is_table() const { return rows_.format() == Format::kTable; }

  bool paged_;
  RowWriter rows_;
  Attribution by_;
  std::string token_;
};

template <typename Request>
absl::StatusOr<Request> ListRequest(const Session& session, const RecommendArguments& arguments) {
  auto request = session.NewRequest<Request>();
  request.set_limit(arguments.length);
  request.set_scorer(EnumFor<v1::Scorer>(arguments.scorer));
  request.set_no_follow_backs(arguments.no_follow_backs);
  LINKREC_RETURN_IF_ERROR(arguments.conditions.AddTo(*request.mutable_where(), session));
  LINKREC_RETURN_IF_ERROR(
      arguments.exclude.AddTo(*request.mutable_exclude(), arguments.file_options));
  if (arguments.only.given()) {
    LINKREC_RETURN_IF_ERROR(
        arguments.only.AddTo(*request.mutable_only()->mutable_ids(), arguments.file_options));
  }
  return request;
}

absl::Status RecommendToOne(const Session& session, const RecommendArguments& arguments) {
  if (arguments.nodes.ids.size() != 1 || !arguments.nodes.file.empty()) {
    return absl::InvalidArgumentError(
        "--seed, --attribute and --page go with one node, which may be a new id");
  }
  LINKREC_RETURN_IF_ERROR(CheckIds(arguments.nodes.ids));
  LINKREC_ASSIGN_OR_RETURN(auto request, ListRequest<v1::RecommendRequest>(session, arguments));
  request.set_node(arguments.nodes.ids[0]);
  LINKREC_RETURN_IF_ERROR(arguments.seeds.AddTo(*request.mutable_seeds(), arguments.file_options));
  if (!arguments.attributes.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const auto known, KnownAttributes::Of(session));
    LINKREC_RETURN_IF_ERROR(
        known.AddAssignments(arguments.attributes, *request.mutable_attributes()));
    for (const v1::Attribute& attribute : request.attributes())
      LINKREC_RETURN_IF_ERROR(known.KindOf(attribute.name()).status());
  }
  if (arguments.page != "first") request.set_page_token(Printable(arguments.page));
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.Recommend(request));
  ListPrinter printer(session.FormatOr(), !arguments.page.empty());
  printer.Add(response, request.node(), response);
  return printer.Finish();
}

absl::Status Recommend(const Session& session, const RecommendArguments& arguments) {
  if (arguments.seeds.given() || !arguments.page.empty() || !arguments.attributes.empty())
    return RecommendToOne(session, arguments);
  if (arguments.nodes.ids.empty() == arguments.nodes.file.empty()) {
    return absl::InvalidArgumentError("recommend takes either nodes or --from-file");
  }
  LINKREC_ASSIGN_OR_RETURN(HeldRows nodes,
                           arguments.nodes.Read(arguments.file_options, HeldRows::kMaxRows));
  LINKREC_ASSIGN_OR_RETURN(auto request,
                           ListRequest<v1::BatchRecommendRequest>(session, arguments));
  ListPrinter printer(session.FormatOr(), false);
  while (!nodes.empty()) {
    request.clear_nodes();
    for (size_t i = 0; i < MaxBatchNodes(arguments.length) && !nodes.empty(); ++i)
      request.add_nodes(nodes.Take().source);
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.BatchRecommend(request));
    for (const auto& list : response.lists()) printer.Add(response, list.node(), list);
  }
  return printer.Finish();
}

struct SimilarArguments {
  std::string node;
  std::string viewer;
  uint64_t length = kDefaultListLength;
  IdList exclude;
  ConditionFlags conditions;
};

absl::Status Similar(const Session& session, const SimilarArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(
      CheckIds({arguments.node, arguments.viewer.empty() ? arguments.node : arguments.viewer}));
  auto request = session.NewRequest<v1::FindSimilarRequest>();
  request.set_node(arguments.node);
  request.set_viewer(arguments.viewer);
  request.set_limit(arguments.length);
  LINKREC_RETURN_IF_ERROR(arguments.exclude.AddTo(*request.mutable_exclude(), {}));
  LINKREC_RETURN_IF_ERROR(arguments.conditions.AddTo(*request.mutable_where(), session));
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.FindSimilar(request));

  std::vector<std::string> columns = {"node", "rank", "candidate", "score", "origin"};
  std::ranges::copy(ReasonColumns(session.FormatOr()), std::back_inserter(columns));
  std::ranges::copy(SharedColumns(session.FormatOr()), std::back_inserter(columns));
  RowWriter rows(session.FormatOr(), columns);
  uint64_t rank = 0;
  for (const v1::Suggestion& item : response.suggestions()) {
    std::vector<Cell> cells = {arguments.node, ++rank, item.candidate(), item.score(),
                               WordFor(item.origin())};
    AddReasons(rows.format(), item, cells);
    std::ranges::copy(SharedCells(rows.format(), item), std::back_inserter(cells));
    rows.Add(cells);
  }
  LINKREC_RETURN_IF_ERROR(rows.Finish());
  if (response.cut()) Note("cut: some links around giant nodes were left out");
  return absl::OkStatus();
}

}  // namespace

void DeclareListCommands(CommandSpec& root) {
  CommandSpec recommend = root.Subcommand("recommend", "Suggest whom a node should follow");
  auto& lists = recommend.Runs(Recommend);
  recommend.Words("NODE", lists.nodes.ids, "Who gets the suggestions")
      .Text("--from-file FILE", lists.nodes.file,
            "Read the nodes from a file, one a line; - is stdin")
      .Number("-L,--limit N", lists.length, 1, kMaxListLength, "Suggestions for each node")
      .Choice("--scorer S", lists.scorer, WordsFor<v1::Scorer>(), "How to rank")
      .Flag("--no-follow-backs", lists.no_follow_backs, "Leave out the node's followers")
      .Texts("--exclude ID", lists.exclude.ids, "Leave out this node; can be repeated")
      .Text("--exclude-file FILE", lists.exclude.file, "Leave out the nodes of this file")
      .Texts("--only ID", lists.only.ids, "Choose only from these; can be repeated")
      .Text("--only-file FILE", lists.only.file, "Choose only from the nodes of this file")
      .Texts("--seed ID", lists.seeds.ids, "Answer as if the node followed this; can be repeated")
      .Texts("--attribute NAME=VALUE", lists.attributes,
             "Answer as if the node had this value; can be repeated")
      .Text("--page TOKEN", lists.page, "first, or the token that the previous page gave")
      .Examples(
          {"linkrec recommend alice bob -L 5", "linkrec recommend newcomer --seed bob --seed carol",
           "linkrec recommend newcomer --attribute language=de --attribute interest=chess",
           "linkrec recommend alice --same language --where 'age>=18' --within last_active=90d",
           "linkrec --format tsv recommend --from-file users.txt --scorer adamic-adar"});
  lists.conditions.Declare(recommend);
  DeclareIdFileFlags(recommend, lists.file_options);

  CommandSpec similar = root.Subcommand("similar", "List the accounts that are most like one");
  auto& alike = similar.Runs(Similar);
  similar.Required("NODE", alike.node, "The account")
      .Text("--viewer A", alike.viewer, "Only those that may be suggested to A, with A's reasons")
      .Number("-L,--limit N", alike.length, 1, kMaxListLength, "How many")
      .Texts("--exclude ID", alike.exclude.ids, "Leave out this node; can be repeated")
      .Examples({"linkrec similar bob --viewer alice", "linkrec similar bob --where language=de"});
  alike.conditions.Declare(similar);
}

}  // namespace linkrec
