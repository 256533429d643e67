#include "absl/time/clock.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/findings.h"
#include "client/cli/output/html_page.h"
#include "client/cli/output/results_page.h"

namespace linkrec {
namespace {

struct ShownArguments {
  std::string node;
  std::string token;
  std::vector<std::string> candidates;
};

absl::Status ReportShown(const Session& session, const ShownArguments& arguments) {
  LINKREC_RETURN_IF_ERROR(CheckIds({arguments.node}));
  LINKREC_RETURN_IF_ERROR(CheckIds(arguments.candidates));
  auto request = session.NewRequest<v1::ReportShownRequest>();
  v1::ShownList& list = *request.add_lists();
  list.set_node(arguments.node);
  list.set_list_token(Printable(arguments.token));
  for (const std::string& id : arguments.candidates) list.mutable_shown()->add_ids(id);
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.ReportShown(request));
  NoteIfSkipped(response);
  return PrintRecord(session.FormatOr(), {{"recorded", uint64_t{response.recorded()}},
                                          {"repeated", uint64_t{response.repeated()}},
                                          {"skipped", uint64_t{response.skipped()}},
                                          {"revision", response.revision()}});
}

struct ResultsArguments {
  uint64_t days = 0;
  std::string since;
  std::string until;
  std::string by;
  std::string report;
};

absl::StatusOr<v1::GetResultsRequest> ResultsRequest(const Session& session,
                                                     const ResultsArguments& arguments) {
  if (arguments.days > 0 && !arguments.since.empty())
    return absl::InvalidArgumentError("--days and --since exclude each other");
  auto request = session.NewRequest<v1::GetResultsRequest>();
  if (!arguments.until.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t until, TimeOfFlag("--until", arguments.until));
    request.set_until(until);
  }
  if (!arguments.since.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const int64_t since, TimeOfFlag("--since", arguments.since));
    request.set_since(since);
  }
  if (arguments.days > 0) {
    const int64_t last = request.has_until() ? request.until() : absl::ToUnixSeconds(absl::Now());
    request.set_since(
        std::max(last - static_cast<int64_t>(arguments.days - 1) * kSecondsADay, kMinTime));
  }
  return request;
}

struct Breakdown {
  std::string by;
  const google::protobuf::RepeatedPtrField<v1::ResultRow>* rows;
};

// Returns the breakdown that is `wanted`, or all if that is empty.
std::vector<Breakdown> BreakdownsOf(const v1::GetResultsResponse& results,
                                    const std::string& wanted) {
  std::vector<Breakdown> all = {{"day", &results.by_day()},
                                {"model", &results.by_model()},
                                {"origin", &results.by_origin()},
                                {"rank", &results.by_rank()},
                                {"screen", &results.by_screen()}};
  std::erase_if(all, [&](const Breakdown& one) { return !wanted.empty() && one.by != wanted; });
  return all;
}

// Returns the record with the outcome's figures at its end.
Record WithOutcome(Record record, Format format, const v1::Outcome& outcome) {
  record.insert(record.end(), {{"shown", outcome.shown()},
                               {"followed", outcome.followed()},
                               {"dismissed", outcome.dismissed()}});
  if (format == Format::kTable) {
    record.insert(record.end(),
                  {{"  rate", fmt::format("{:>6}", RateOf(outcome))},
                   {"95% interval", CellIf(outcome.shown() > 0, IntervalOf(outcome))}});
  } else {
    const bool has_rate = outcome.shown() > 0;
    record.insert(record.end(), {{"rate", CellIf(has_rate, outcome.rate())},
                                 {"rate_low", CellIf(has_rate, outcome.rate_low())},
                                 {"rate_high", CellIf(has_rate, outcome.rate_high())}});
  }
  return record;
}

absl::Status PrintJson(const v1::GetResultsResponse& results, const std::string& wanted) {
  Record record = WithOutcome({}, Format::kJson, results.total());
  record.emplace_back("credit_seconds", uint64_t{results.credit_seconds()});
  record.emplace_back("revision", results.revision());
  for (const Breakdown& breakdown : BreakdownsOf(results, wanted)) {
    std::vector<Record> rows;
    for (const v1::ResultRow& row : *breakdown.rows)
      rows.push_back(WithOutcome({{"name", row.name()}}, Format::kJson, row.outcome()));
    record.emplace_back("by_" + breakdown.by, ArrayOf(rows));
  }
  return PrintRecord(Format::kJson, record);
}

absl::Status PrintRows(Format format, const v1::GetResultsResponse& results,
                       const std::string& wanted) {
  std::vector<Record> rows = {
      WithOutcome({{"by", "total"}, {"name", Cell()}}, format, results.total())};
  for (const Breakdown& breakdown : BreakdownsOf(results, wanted)) {
    for (const v1::ResultRow& row : *breakdown.rows)
      rows.push_back(
          WithOutcome({{"by", breakdown.by}, {"name", row.name()}}, format, row.outcome()));
  }
  return PrintRecords(format, rows[0], rows);
}

absl::Status ShowResults(const Session& session, const ResultsArguments& arguments) {
  LINKREC_ASSIGN_OR_RETURN(const auto request, ResultsRequest(session, arguments));
  LINKREC_ASSIGN_OR_RETURN(const auto results, session.client.GetResults(request));
  if (!arguments.report.empty()) {
    LINKREC_ASSIGN_OR_RETURN(
        const auto experiments,
        session.client.ListExperiments(session.NewRequest<v1::ListExperimentsRequest>()));
    LINKREC_RETURN_IF_ERROR(
        WritePage(arguments.report, ResultsPage(session.graph, results, experiments)));
  }
  const Format format = session.FormatOr();
  LINKREC_RETURN_IF_ERROR(format == Format::kJson ? PrintJson(results, arguments.by)
                                                  : PrintRows(format, results, arguments.by));
  if (results.total().shown() == 0) {
    Note(fmt::format(
        "nothing was recorded as shown{}; record lists with `linkrec recommend --record` "
        "or `linkrec shown`, or have the application call ReportShown",
        request.has_since() || request.has_until() ? " on these days" : ""));
  } else if (format == Format::kTable) {
    for (const std::string& sentence : SummaryOf(results)) Note(sentence);
  }
  return absl::OkStatus();
}

}  // namespace

void DeclareResultCommands(CommandSpec& root) {
  CommandSpec shown = root.Subcommand("shown", "Record that a list, or a part of it, was shown");
  auto& report = shown.Runs(ReportShown);
  shown.Required("NODE", report.node, "Who saw it")
      .Required("TOKEN", report.token, "What recommend or similar printed with --list-token")
      .Words("CANDIDATE", report.candidates, "The suggestions that were shown; by default all")
      .Examples({"linkrec shown alice \"$token\"", "linkrec shown alice \"$token\" bob carol"});

  CommandSpec results =
      root.Subcommand("results", "Count the suggestions that were shown, followed and dismissed");
  auto& asked = results.Runs(ShowResults);
  results
      .Number("--days N", asked.days, 1, 100'000,
              "Only the last N days in UTC, with today or the day of --until")
      .Text("--since T", asked.since, "Only from the day of this time, as Unix seconds or a date")
      .Text("--until T", asked.until, "Only to the end of the day of this time")
      .Choice("--by B", asked.by, {"day", "model", "origin", "rank", "screen"},
              "Print only this breakdown")
      .Text("--report FILE", asked.report,
            "Also write an HTML page with charts and the experiments")
      .Examples({"linkrec results --days 7 --by screen",
                 "linkrec results --since 2025-01-01 --report results.html"});
}

}  // namespace linkrec
