#include <map>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/list_flags.h"
#include "client/cli/commands/read_ahead.h"
#include "client/cli/output/attribution.h"
#include "client/cli/output/explanation.h"
#include "client/cli/output/progress_bar.h"
#include "client/cli/output/reasons.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

struct ShowingFlags {
  void Declare(CommandSpec& command) {
    command.Flag("--record", record, "Also record the suggestions as shown")
        .Text("--screen NAME", screen, "Where they are shown, for the results")
        .Flag("--list-token", prints_token, "Also print each list's token, for `linkrec shown`");
  }

  bool record = false;
  std::string screen;
  // Each token is new, so without this the same request gives the same output.
  bool prints_token = false;
};

// Records lists as shown, if the flags ask for that. It reports their tokens, which unlike a
// request with `record` can be sent again to another replica.
class Recorder {
 public:
  Recorder(const Session& session, const ShowingFlags& flags)
      : session_(session),
        wanted_(flags.record),
        request_(session.NewRequest<v1::ReportShownRequest>()) {}

  template <typename List>
  Recorder& Add(const std::string& node, const List& list) {
    if (!wanted_ || list.suggestions().empty()) return *this;
    v1::ShownList& shown = *request_.add_lists();
    shown.set_node(node);
    shown.set_list_token(list.list_token());
    return *this;
  }

  absl::Status Send() const {
    if (request_.lists().empty()) return absl::OkStatus();
    LINKREC_ASSIGN_OR_RETURN(const auto response, session_.client.ReportShown(request_));
    NoteIfSkipped(response);
    return absl::OkStatus();
  }

 private:
  const Session& session_;
  bool wanted_;
  v1::ReportShownRequest request_;
};

class ListPrinter {
 public:
  ListPrinter(Format format, bool paged, bool with_tokens)
      : paged_(paged),
        with_tokens_(with_tokens),
        rows_(format, Columns(format, paged, with_tokens)) {}

  template <typename Response, typename List>
  void Add(const Response& response, const std::string& node, const List& list) {
    Group& group = groups_[list.arm().empty() ? "" : ArmInWords(response.experiment(), list.arm())];
    if (group.count++ < kMostNamed) group.first_nodes.push_back(node);
    group.by.Take(response);
    if (list.scorer() != v1::SCORER_UNSPECIFIED) group.by.Take(list);
    if constexpr (requires { list.next_page_token(); }) next_page_ = list.next_page_token();
    uint64_t rank = 0;
    for (const v1::Suggestion& item : list.suggestions()) {
      std::vector<Cell> last = SharedCells(rows_.format(), item);
      if (!is_table()) {
        last.insert(last.end(), {uint64_t{item.times_shown()}, item.discount(),
                                 CellIf(!list.arm().empty(), response.experiment()),
                                 CellUnlessEmpty(list.arm())});
      }
      if (with_tokens_) last.push_back(CellIf(rank == 0, list.list_token()));
      group.by.AddRow(FirstCells(node, ++rank, item), list.cut(), rows_, last);
    }
  }

  absl::Status Flush() { return rows_.Flush(); }

  absl::Status Finish() {
    LINKREC_RETURN_IF_ERROR(rows_.Finish());
    if (!is_table()) return absl::OkStatus();
    for (const auto& [arm, group] : groups_)
      Note(arm.empty() ? group.by.InWords()
                       : fmt::format("{} {}; {}", group.Subject(), arm, group.by.InWords()));
    if (paged_) Note(next_page_.empty() ? "that is the last page" : "next: --page=" + next_page_);
    return absl::OkStatus();
  }

 private:
  static constexpr size_t kMostNamed = 3;

  // The lists of one arm, or those outside any experiment.
  struct Group {
    std::string Subject() const {
      return fmt::format("{}{} {}", fmt::join(first_nodes, ", "),
                         count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : "",
                         count == 1 ? "is" : "are");
    }

    Attribution by;
    std::vector<std::string> first_nodes;
    size_t count = 0;
  };

  static std::vector<std::string> Columns(Format format, bool paged, bool with_tokens) {
    std::vector<std::string> columns = {"node",  "rank",        "candidate",
                                        "score", "probability", "origin"};
    if (format != Format::kTable) columns.emplace_back("model_probability");
    std::ranges::copy(ReasonColumns(format), std::back_inserter(columns));
    if (paged && format != Format::kTable) columns.emplace_back("next_page");
    columns = Attribution::After(std::move(columns), format);
    std::ranges::copy(SharedColumns(format), std::back_inserter(columns));
    if (format != Format::kTable)
      columns.insert(columns.end(), {"times_shown", "discount", "experiment", "arm"});
    if (with_tokens) columns.emplace_back("list_token");
    return columns;
  }

  // Returns the cells that come before the attribution.
  std::vector<Cell> FirstCells(const std::string& node, uint64_t rank,
                               const v1::Suggestion& item) const {
    std::vector<Cell> cells = {node,
                               rank,
                               item.candidate(),
                               item.score(),
                               CellIf(item.has_probability(), item.probability()),
                               WordFor(item.origin())};
    if (!is_table())
      cells.push_back(CellIf(item.has_model_probability(), item.model_probability()));
    AddReasons(rows_.format(), item, cells);
    if (paged_ && !is_table()) cells.push_back(CellUnlessEmpty(next_page_));
    return cells;
  }

  bool is_table() const { return rows_.format() == Format::kTable; }

  bool paged_;
  bool with_tokens_;
  RowWriter rows_;
  std::map<std::string, Group> groups_;  // The key is the arm in words, or empty.
  std::string next_page_;
};

struct RecommendArguments {
  IdList nodes;
  bool all = false;
  ShowingFlags showing;
  ListFlags list;
};

absl::Status RecommendToOne(const Session& session, const RecommendArguments& arguments) {
  if (arguments.nodes.ids.size() != 1 || !arguments.nodes.file.empty() || arguments.all) {
    return absl::InvalidArgumentError(
        "--seed, --attribute and --page go with one node, which may be a new id");
  }
  LINKREC_ASSIGN_OR_RETURN(auto request,
                           arguments.list.RequestFor(session, arguments.nodes.ids[0]));
  request.set_screen(Printable(arguments.showing.screen));
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.Recommend(request));
  LINKREC_RETURN_IF_ERROR(
      Recorder(session, arguments.showing).Add(request.node(), response).Send());
  ListPrinter printer(session.FormatOr(), !arguments.list.page.empty(),
                      arguments.showing.prints_token);
  printer.Add(response, request.node(), response);
  return printer.Finish();
}

// Lists are recorded only once they have been written, so a run that fails records none that the
// output did not get.
absl::Status RecommendToAll(const Session& session, const RecommendArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(auto request, arguments.list.RequestForAll(session));
  request.set_screen(Printable(arguments.showing.screen));
  ListPrinter printer(session.FormatOr(), false, arguments.showing.prints_token);
  ProgressBar bar(ProgressBar::Output::kStreams);
  uint64_t printed = 0;
  uint64_t total = 0;
  const auto print = [&](const v1::RecommendAllResponse& message) {
    Recorder recorder(session, arguments.showing);
    for (const auto& list : message.lists()) {
      printer.Add(message, list.node(), list);
      recorder.Add(list.node(), list);
    }
    // A table is better aligned if its rows may wait.
    if (arguments.showing.record || session.FormatOr() != Format::kTable)
      LINKREC_RETURN_IF_ERROR(printer.Flush());
    printed += message.lists_size();
    total = message.total_lists();
    bar.Show("recommending", 1.0 * printed / std::max<uint64_t>(total, 1));
    return recorder.Send();
  };
  const absl::Status status = ReadAhead(session.client, &Client::RecommendAll, request, print);
  bar.Clear();
  if (!status.ok()) printer.Flush().IgnoreError();
  return status.ok() ? printer.Finish() : WithShortfall(status, printed, total, "users");
}

absl::Status Recommend(const Session& session, const RecommendArguments& arguments) {
  if (arguments.list.need_one_node()) return RecommendToOne(session, arguments);
  if (arguments.all && !arguments.nodes.given()) return RecommendToAll(session, arguments);
  if (arguments.all || arguments.nodes.ids.empty() == arguments.nodes.file.empty()) {
    return absl::InvalidArgumentError("recommend takes either nodes or --from-file or --all");
  }
  LINKREC_ASSIGN_OR_RETURN(HeldRows nodes,
                           arguments.nodes.Read(arguments.list.file_options, HeldRows::kMaxRows));
  LINKREC_ASSIGN_OR_RETURN(auto request, arguments.list.BatchRequest(session));
  request.set_screen(Printable(arguments.showing.screen));
  ListPrinter printer(session.FormatOr(), false, arguments.showing.prints_token);
  while (!nodes.empty()) {
    request.clear_nodes();
    for (size_t i = 0; i < MaxBatchNodes(arguments.list.length) && !nodes.empty(); ++i)
      request.add_nodes(nodes.Take().source);
    LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.BatchRecommend(request));
    Recorder recorder(session, arguments.showing);
    for (const auto& list : response.lists()) recorder.Add(list.node(), list);
    LINKREC_RETURN_IF_ERROR(recorder.Send());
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
  ShowingFlags showing;
};

absl::Status Similar(const Session& session, const SimilarArguments& arguments) {
  if ((arguments.showing.record || arguments.showing.prints_token) && arguments.viewer.empty())
    return absl::InvalidArgumentError("--record and --list-token need --viewer, who sees the list");
  LINKREC_RETURN_IF_ERROR(
      CheckIds({arguments.node, arguments.viewer.empty() ? arguments.node : arguments.viewer}));
  auto request = session.NewRequest<v1::FindSimilarRequest>();
  request.set_node(arguments.node);
  request.set_viewer(arguments.viewer);
  request.set_limit(arguments.length);
  request.set_screen(Printable(arguments.showing.screen));
  LINKREC_RETURN_IF_ERROR(arguments.exclude.AddTo(*request.mutable_exclude(), {}));
  LINKREC_RETURN_IF_ERROR(arguments.conditions.AddTo(*request.mutable_where(), session));
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.FindSimilar(request));
  LINKREC_RETURN_IF_ERROR(
      Recorder(session, arguments.showing).Add(arguments.viewer, response).Send());

  const bool with_token = arguments.showing.prints_token;
  std::vector<std::string> columns = {"node", "rank", "candidate", "score", "origin"};
  std::ranges::copy(ReasonColumns(session.FormatOr()), std::back_inserter(columns));
  std::ranges::copy(SharedColumns(session.FormatOr()), std::back_inserter(columns));
  if (with_token) columns.emplace_back("list_token");
  RowWriter rows(session.FormatOr(), columns);
  uint64_t rank = 0;
  for (const v1::Suggestion& item : response.suggestions()) {
    std::vector<Cell> cells = {arguments.node, ++rank, item.candidate(), item.score(),
                               WordFor(item.origin())};
    AddReasons(rows.format(), item, cells);
    std::ranges::copy(SharedCells(rows.format(), item), std::back_inserter(cells));
    if (with_token) cells.push_back(CellIf(rank == 1, response.list_token()));
    rows.Add(cells);
  }
  LINKREC_RETURN_IF_ERROR(rows.Finish());
  if (response.cut()) Note("cut: some links around giant nodes were left out");
  return absl::OkStatus();
}

struct ExplainArguments {
  std::string node;
  std::string candidate;
  ListFlags list;
};

absl::Status Explain(const Session& session, const ExplainArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckIds({arguments.candidate}));
  v1::ExplainRequest request;
  LINKREC_ASSIGN_OR_RETURN(*request.mutable_list(),
                           arguments.list.RequestFor(session, arguments.node));
  request.set_candidate(arguments.candidate);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.Explain(request));
  return PrintExplanation(session.FormatOr(), request, response);
}

}  // namespace

void DeclareListCommands(CommandSpec& root) {
  CommandSpec recommend = root.Subcommand("recommend", "Suggest whom a node should follow");
  auto& lists = recommend.Runs(Recommend);
  recommend.Words("NODE", lists.nodes.ids, "Who gets the suggestions")
      .Text("--from-file FILE", lists.nodes.file,
            "Read the nodes from a file, one a line; - is stdin")
      .Flag("--all", lists.all, "Give every user's list, from one revision and at low priority")
      .Examples(
          {"linkrec recommend alice bob -L 5",
           "linkrec recommend alice --record --screen home --small-share 0.2",
           "linkrec recommend newcomer --seed bob --seed carol",
           "linkrec recommend newcomer --attribute language=de --attribute interest=chess",
           "linkrec recommend alice --same language --where 'age>=18' --within last_active=90d",
           "linkrec --format tsv recommend --from-file users.txt --scorer adamic-adar",
           "linkrec --format tsv recommend --all -L 5 --record --screen mail > mail.tsv"});
  lists.showing.Declare(recommend);
  lists.list.Declare(recommend);

  CommandSpec similar = root.Subcommand("similar", "List the accounts that are most like one");
  auto& alike = similar.Runs(Similar);
  similar.Required("NODE", alike.node, "The account")
      .Text("--viewer A", alike.viewer, "Only those that may be suggested to A, with A's reasons")
      .Number("-L,--limit N", alike.length, 1, kMaxListLength, "How many")
      .Texts("--exclude ID", alike.exclude.ids, "Leave out this node; can be repeated")
      .Examples({"linkrec similar bob --viewer alice --record --screen profile",
                 "linkrec similar bob --where language=de"});
  alike.showing.Declare(similar);
  alike.conditions.Declare(similar);

  CommandSpec explain =
      root.Subcommand("explain", "Say whether B would be offered to A, and why or why not");
  auto& asked = explain.Runs(Explain);
  explain.Required("A", asked.node, "Who gets the suggestions")
      .Required("B", asked.candidate, "The account to ask about")
      .Examples({"linkrec explain alice bob", "linkrec explain alice bob -L 5 --same language"});
  asked.list.Declare(explain);
}

}  // namespace linkrec
