#include "absl/strings/str_split.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"
#include "client/cli/commands/list_flags.h"
#include "client/cli/commands/orfp_flags.h"
#include "client/cli/output/html_page.h"
#include "client/cli/output/job_watcher.h"
#include "client/cli/output/report.h"
#include "client/cli/output/verdict.h"
#include "core/base/limits.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

struct EvaluateArguments {
  std::string scorers;
  uint64_t folds = 0;
  uint64_t runs = 0;
  uint64_t length = 10;
  uint64_t users = 2000;
  bool auc_only = false;
  bool by_degree = false;
  bool frozen = false;
  bool skip_attribute_gains = false;
  std::string test_file;
  FileOptions test_options;
  std::string report;
  OrfpFlags orfp;
  v1::ListSettings list;
};

absl::Status ReadTestLinks(const EvaluateArguments& arguments, v1::EvaluationSettings& settings) {
  // The rest of the request is far smaller than this.
  size_t bytes = 4096;
  LINKREC_RETURN_IF_ERROR(
      ForEachRow(arguments.test_file, arguments.test_options, [&](const EdgeRow& row) {
        if (row.source == row.target) return absl::OkStatus();
        v1::Link& link = *settings.add_test_links();
        link.mutable_source()->assign(row.source);
        link.mutable_target()->assign(row.target);
        if (row.time) link.set_time(*row.time);
        if (link.has_time() != settings.test_links(0).has_time()) {
          return Error(Reason::kInvalidField,
                       "--test: only some links have a time, and {} to {} is the first that "
                       "differs; give all a time, or add --time-column none",
                       Quoted(row.source), Quoted(row.target));
        }
        bytes += link.ByteSizeLong() + 3;
        if (bytes <= kMaxRequestBytes && settings.test_links_size() <= int{kMaxTestLinks})
          return absl::OkStatus();
        return Error(Reason::kLimitExceeded,
                     "--test: takes at most {} links and {} MiB of ids; give it a part of the file",
                     kMaxTestLinks, kMaxRequestBytes >> 20);
      }));
  return settings.test_links().empty() ? absl::InvalidArgumentError("--test: the file has no links")
                                       : absl::OkStatus();
}

absl::StatusOr<v1::EvaluationSettings> SettingsOf(const EvaluateArguments& arguments) {
  v1::EvaluationSettings settings;
  for (const auto word : absl::StrSplit(arguments.scorers, ',', absl::SkipEmpty())) {
    const auto scorer = EnumFor<v1::Scorer>({word.data(), word.size()});
    if (scorer == v1::SCORER_UNSPECIFIED) {
      return Error(Reason::kInvalidField, "--scorer: {} is no scorer; see recommend --help",
                   Quoted({word.data(), word.size()}));
    }
    settings.add_scorers(scorer);
  }
  if (arguments.runs > 0 && arguments.folds == 0) {
    return absl::InvalidArgumentError("--runs goes with --folds");
  }
  if (!arguments.test_file.empty()) {
    if (arguments.folds > 0)
      return absl::InvalidArgumentError("--test and --folds exclude each other");
    LINKREC_RETURN_IF_ERROR(ReadTestLinks(arguments, settings));
  }
  settings.set_folds(arguments.folds);
  settings.set_runs(arguments.runs);
  settings.set_seed(arguments.orfp.seed);
  settings.set_limit(arguments.length);
  settings.set_users(arguments.users);
  settings.set_auc_only(arguments.auc_only);
  settings.set_frozen(arguments.frozen);
  settings.set_skip_attribute_gains(arguments.skip_attribute_gains);
  *settings.mutable_orfp() = arguments.orfp.Settings();
  *settings.mutable_list() = arguments.list;
  return settings;
}

absl::Status PrintAucs(Format format, const v1::Evaluation& evaluation) {
  RowWriter rows(format, {"scorer", "auc", "auc_deviation"});
  for (const v1::ScorerQuality& quality : evaluation.scorers()) {
    rows.Add({WordFor(quality.scorer()), quality.auc(),
              CellIf(quality.has_auc_deviation(), quality.auc_deviation())});
  }
  return rows.Finish();
}

Structured RoomAsJson(const v1::RoomStudy& room) {
  std::vector<Record> trials;
  for (const v1::RoomTrial& trial : room.trials()) {
    trials.push_back({{"small_share", trial.small_share()},
                      {"recall", trial.recall()},
                      {"recall_margin", trial.recall_margin()},
                      {"small_slots", trial.small_slots()},
                      {"accounts", trial.accounts()}});
  }
  return {JsonOf(Record{{"small_followers", uint64_t{room.small_followers()}},
                        {"new_days", uint64_t{room.new_days()}},
                        {"lists", uint64_t{room.lists()}},
                        {"small_follows", room.small_follows()},
                        {"trials", ArrayOf(trials)}})};
}

// Returns the further columns that scripts get. A table has sentences instead.
Record FurtherColumns(Format format, const v1::Evaluation& evaluation) {
  if (format == Format::kTable) return {};
  std::vector<Record> gains;
  for (const v1::AttributeGain& gain : evaluation.attribute_gains()) {
    gains.push_back({{"attribute", CellIf(!gain.attribute().empty(), gain.attribute())},
                     {"learned", gain.learned()},
                     {"recall", gain.recall()},
                     {"recall_margin", gain.recall_margin()},
                     {"newcomer_precision", gain.newcomer_precision()},
                     {"newcomer_precision_margin", gain.newcomer_precision_margin()}});
  }
  const v1::NewcomerQuality& newcomers = evaluation.newcomers();
  const bool measured = newcomers.users() > 0;
  return {{"newcomers", CellIf(measured, uint64_t{newcomers.users()})},
          {"newcomer_precision", CellIf(measured, newcomers.precision())},
          {"newcomer_precision_margin", CellIf(measured, newcomers.precision_margin())},
          {"newcomer_popular_precision", CellIf(measured, newcomers.popular_precision())},
          {"attribute_gains", CellIf(!gains.empty(), ArrayOf(gains))},
          {"room", CellIf(evaluation.has_room(), RoomAsJson(evaluation.room()))}};
}

absl::Status PrintLists(Format format, const v1::Evaluation& evaluation, bool by_degree) {
  std::vector<std::string> columns = {"scorer",        "follow_backs", "degree",       "users",
                                      "recall",        "precision",    "ndcg",         "mrr",
                                      "popular_share", "auc",          "recall_margin"};
  const Record of_auto = FurtherColumns(format, evaluation);
  for (const auto& [name, cell] : of_auto) columns.push_back(name);
  RowWriter rows(format, columns, 3);
  const auto add = [&](const v1::ScorerQuality& quality, const v1::ListQuality& group) {
    const bool is_main = !group.no_follow_backs() && IsEveryone(group);
    std::vector<Cell> cells = {WordFor(quality.scorer()),
                               !group.no_follow_backs(),
                               BandName(group),
                               uint64_t{group.users()},
                               group.recall(),
                               group.precision(),
                               group.ndcg(),
                               group.mrr(),
                               group.popular_share(),
                               CellIf(is_main, quality.auc()),
                               CellIf(group.has_recall_margin(), group.recall_margin())};
    for (const auto& [name, cell] : of_auto)
      cells.push_back(CellIf(is_main && quality.scorer() == v1::SCORER_AUTO, cell));
    rows.Add(cells);
  };
  for (const bool follow_backs : {true, false}) {
    for (const v1::ScorerQuality& quality : evaluation.scorers()) {
      for (const v1::ListQuality& group : quality.lists()) {
        if (group.no_follow_backs() != follow_backs && (by_degree || IsEveryone(group)))
          add(quality, group);
      }
    }
  }
  return rows.Finish();
}

// Prints the second table that people get.
absl::Status PrintRoom(const v1::RoomStudy& room) {
  LINKREC_RETURN_IF_ERROR(PrintLines({"", SmallAccountsOf(room)}));
  RowWriter rows(Format::kTable,
                 {"small_share", "small_slots", "accounts", "recall", "recall_change"}, 3);
  for (const v1::RoomTrial& trial : room.trials()) {
    rows.Add({trial.small_share(), trial.small_slots(), trial.accounts(), trial.recall(),
              CellUnlessEmpty(RecallChangeOf(room, trial))});
  }
  return rows.Finish();
}

absl::Status Evaluate(const Session& session, const EvaluateArguments& arguments) {
  auto request = session.NewRequest<v1::EvaluateRequest>();
  LINKREC_ASSIGN_OR_RETURN(*request.mutable_settings(), SettingsOf(arguments));
  // A report that cannot be written is noticed now, and not after the long evaluation.
  if (!arguments.report.empty()) LINKREC_RETURN_IF_ERROR(CheckPagePath(arguments.report));
  JobWatcher watcher;
  LINKREC_RETURN_IF_ERROR(session.client.Evaluate(request, watcher.Consumer()));
  const v1::Evaluation& evaluation = watcher.job().evaluation();

  for (const std::string& sentence : VerdictOf(evaluation)) Note(sentence);
  for (const std::string& sentence : NewcomersAndAttributesOf(evaluation)) Note(sentence);
  Note(MethodOf(evaluation));
  LINKREC_RETURN_IF_ERROR(HasLists(evaluation)
                              ? PrintLists(session.FormatOr(), evaluation, arguments.by_degree)
                              : PrintAucs(session.FormatOr(), evaluation));
  if (session.FormatOr() == Format::kTable && !evaluation.room().trials().empty())
    LINKREC_RETURN_IF_ERROR(PrintRoom(evaluation.room()));
  if (arguments.report.empty()) return absl::OkStatus();
  return WritePage(arguments.report, HtmlReport(session.graph, evaluation));
}

absl::Status Describe(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto graph, session.client.DescribeGraph(
                                                 session.NewRequest<v1::DescribeGraphRequest>()));
  RowWriter rows(session.FormatOr(), {"measure", "of", "count", "share", "sampled"});
  const uint64_t nodes = graph.graph().nodes();
  rows.Add({"nodes", {}, nodes, {}, false});
  rows.Add({"density", "links", graph.graph().edges(), CellIf(graph.has_density(), graph.density()),
            false});
  rows.Add({"reciprocity", "links", graph.graph().edges(),
            CellIf(graph.has_reciprocity(), graph.reciprocity()), false});
  const auto add_histogram = [&](const char* measure, const auto& bins) {
    for (int bin = 0; bin < bins.size(); ++bin) {
      const std::string degrees =
          bin < 2 ? std::to_string(bin) : fmt::format("{}-{}", 1UL << (bin - 1), (1UL << bin) - 1);
      rows.Add({measure, degrees, bins[bin], 1.0 * bins[bin] / nodes, false});
    }
  };
  add_histogram("out_degree", graph.out_degree_histogram());
  add_histogram("in_degree", graph.in_degree_histogram());
  int type = 0;
  for (const auto& triples : graph.transitivity()) {
    rows.Add({fmt::format("transitivity_{}", ++type), triples.links(), triples.triples(),
              CellIf(triples.has_rate(), triples.rate()), triples.checked() != triples.triples()});
  }
  return rows.Finish();
}

}  // namespace

void DeclareAnalysisCommands(CommandSpec& root) {
  CommandSpec evaluate =
      root.Subcommand("evaluate", "Hide links from a copy of the graph, and see who finds them");
  auto& arguments = evaluate.Runs(Evaluate);
  evaluate.Text("--scorer S,S", arguments.scorers, "The scorers to compare; by default all")
      .Text("--report FILE", arguments.report, "Also write an HTML page with charts")
      .Number("-L,--limit N", arguments.length, 1, 100, "The length of the lists")
      .Number("--users N", arguments.users, 1, 100'000, "How many lists each scorer makes")
      .Flag("--by-degree", arguments.by_degree, "Add a row for each band of out-degree")
      .Number("--folds K", arguments.folds, 2, 100,
              "Cross-validate on K random folds, instead of hiding the newest or a random tenth")
      .Number("--runs N", arguments.runs, 1, 100, "Stop after N of the folds")
      .Flag("--auc-only", arguments.auc_only, "Skip the lists, which is much quicker")
      .Flag("--frozen", arguments.frozen,
            "Do not replay: make all lists before the first hidden link")
      .Flag("--skip-attribute-gains", arguments.skip_attribute_gains,
            "Do not measure what each attribute adds, which takes a training each")
      .Text("--test FILE", arguments.test_file, "Hide the links of this edge file, and not a tenth")
      .Examples({"linkrec evaluate --report quality.html", "linkrec evaluate --test last-week.csv",
                 "linkrec evaluate --scorer auto --small-share 0.4 --small-followers 10",
                 "linkrec evaluate --folds 5 --auc-only --scorer pi,orfp --dim 3"});
  DeclareRoomFlags(evaluate, arguments.list);
  arguments.orfp.Declare(evaluate);
  DeclareTimeFlags(evaluate, arguments.test_options);
  DeclareFileFlags(evaluate, arguments.test_options);

  root.Subcommand("describe", "Show density, reciprocity, degrees and transitivity")
      .Runs(Describe)
      .Examples({"linkrec describe"});
}

}  // namespace linkrec
