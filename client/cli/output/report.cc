#include "client/cli/output/report.h"

#include <algorithm>
#include <vector>

#include "client/cli/output/enum_words.h"
#include "client/cli/output/figures.h"
#include "client/cli/output/html_page.h"
#include "client/cli/output/svg_chart.h"
#include "client/cli/output/verdict.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

// More curves than this cannot be told apart.
constexpr size_t kMostCurves = 6;

struct ScorerFigures {
  std::string name;
  std::vector<double> values;
};

// The highest value of each of the first `ranked` columns is marked.
std::string Table(const std::vector<std::string>& columns, const std::vector<ScorerFigures>& rows,
                  size_t ranked) {
  std::string html = "<table><thead><tr><th>Scorer";
  for (const std::string& column : columns) html += "<th>" + EscapeMarkup(column);
  html += "<tbody>";
  for (const ScorerFigures& row : rows) {
    html += "\n<tr><th>" + EscapeMarkup(row.name);
    for (size_t i = 0; i < row.values.size(); ++i) {
      const bool best = i < ranked && std::ranges::none_of(rows, [&](const ScorerFigures& other) {
                          return other.values[i] > row.values[i];
                        });
      html += fmt::format("<td{}>{:.3f}", best ? " class=best" : "", row.values[i]);
    }
  }
  return html + "</table>\n";
}

// Returns the section on the lists with follow-backs, or on those without.
std::string ListsSection(const v1::Evaluation& evaluation, bool follow_backs) {
  std::vector<ScorerFigures> overall;
  std::vector<ScorerFigures> by_band;
  std::vector<std::string> bands;
  std::vector<Series> curves;
  for (const v1::ScorerQuality& quality : evaluation.scorers()) {
    const std::string name = WordFor(quality.scorer());
    bands.clear();
    for (const v1::ListQuality& group : quality.lists()) {
      if (group.no_follow_backs() == follow_backs) continue;
      if (!IsEveryone(group)) {
        bands.push_back(fmt::format("{} ({} users)", BandName(group), group.users()));
        by_band.back().values.push_back(group.recall());
        continue;
      }
      overall.push_back({name,
                         {group.recall(), group.precision(), group.ndcg(), group.mrr(),
                          group.popular_share(), group.recall_margin()}});
      by_band.push_back({name});
      Series& curve = curves.emplace_back(Series{name});
      for (const double recall : group.recall_curve()) {
        curve.points.emplace_back(curve.points.size() + 1, recall);
      }
    }
  }
  if (overall.empty()) return "";
  std::ranges::stable_sort(curves, std::greater(), [&](const Series& curve) {
    return curve.points[evaluation.limit() - 1].second;
  });
  curves.resize(std::min(curves.size(), kMostCurves));

  const auto at_limit = [&](const char* name) {
    return fmt::format("{}@{}", name, evaluation.limit());
  };
  return fmt::format(
      "<h2>{}</h2>\n<p>{}</p>\n{}{}<h3>{} by how many the user follows</h3>\n{}",
      follow_backs ? "Suggestion lists" : "Without follow-backs",
      follow_backs ? "Means over the lists of users who have a hidden link. The last two columns "
                     "are the share of the lists that goes to the most-followed 1% of nodes, and "
                     "the margin of the recall's 95% interval."
                   : "Followers are left out of the lists and of the hidden links: following back "
                     "is easy to guess.",
      Table({at_limit("Recall"), at_limit("Precision"), at_limit("NDCG"), "MRR", "To the top 1%",
             "Recall ±"},
            overall, 4),
      SvgChart(
          {.x_label = "length of the list", .y_label = "recall (the best scorers)", .log_x = true},
          curves),
      at_limit("Recall"), Table(bands, by_band, bands.size()));
}

std::string NewcomersSection(const v1::Evaluation& evaluation) {
  const std::string paragraphs = Paragraphs(NewcomersAndAttributesOf(evaluation));
  if (paragraphs.empty()) return "";
  return fmt::format("<h2>Newcomers{}</h2>\n{}",
                     evaluation.attribute_gains().empty() ? "" : " and attributes", paragraphs);
}

std::string RoomSection(const v1::RoomStudy& room) {
  if (room.trials().empty()) return "";
  std::vector<std::vector<std::string>> rows;
  for (const v1::RoomTrial& trial : room.trials()) {
    rows.push_back({fmt::format("{:g}%", 100 * trial.small_share()), Percent(trial.recall()),
                    Percent(trial.small_slots()), Grouped(trial.accounts()),
                    RecallChangeOf(room, trial)});
  }
  return "<h2>Room for small accounts</h2>\n" +
         Paragraphs({SmallAccountsOf(room),
                     "Keeping slots for them spreads the suggestions over more accounts, and may "
                     "cost recall. The brackets are 95% intervals."}) +
         HtmlTable({"Slots kept for them", "Recall", "Slots that they got", "Different accounts",
                    "Change in recall"},
                   rows, 4);
}

std::string CalibrationSection(const v1::Evaluation& evaluation) {
  // A bin without any hit has no place on a logarithmic axis.
  Series observed{.name = "auto", .dots = true};
  std::string rows;
  for (const v1::CalibrationBin& bin : evaluation.calibration()) {
    if (bin.observed() > 0) observed.points.emplace_back(bin.promised(), bin.observed());
    rows += fmt::format("\n<tr><th>{}<td>{:.4f}<td>{:.4f}", bin.suggestions(), bin.promised(),
                        bin.observed());
  }
  if (observed.points.empty()) return "";
  return fmt::format(
      "<h2>Can the probabilities be trusted?</h2>\n<p>Suggestions by <code>auto</code> to users "
      "drawn "
      "at random, grouped by their probability. On the dashed line, as many come true as promised."
      "{}</p>\n{}<table><thead><tr><th>Suggestions<th>Promised<th>Observed<tbody>{}</table>\n",
      evaluation.by_time()
          ? ""
          : " Expect points above it, by up to about twice: the model learned from "
            "a copy in which the links hidden here looked like non-links.",
      SvgChart({.x_label = "promised probability",
                .y_label = "observed share",
                .log_x = true,
                .log_y = true,
                .diagonal = true},
               {observed}),
      rows);
}

}  // namespace

std::string HtmlReport(std::string_view graph, const v1::Evaluation& evaluation) {
  std::vector<ScorerFigures> aucs;
  for (const v1::ScorerQuality& quality : evaluation.scorers()) {
    aucs.push_back({WordFor(quality.scorer()), {quality.auc()}});
  }
  return HtmlPage(
      graph, fmt::format("How well linkrec predicts graph {}", graph),
      Headline(VerdictOf(evaluation)) +
          fmt::format("<p>At revision {}, {}.</p>\n", evaluation.revision(), MethodOf(evaluation)) +
          ListsSection(evaluation, true) + ListsSection(evaluation, false) +
          NewcomersSection(evaluation) + RoomSection(evaluation.room()) +
          CalibrationSection(evaluation) +
          "<h2>Pairs</h2>\n<p>The chance that a hidden link scores above a random pair without a "
          "link.</p>\n" +
          Table({"AUC"}, aucs, 1));
}

bool HasLists(const v1::Evaluation& evaluation) {
  return !evaluation.scorers().empty() && !evaluation.scorers(0).lists().empty();
}

std::string BandName(const v1::ListQuality& group) {
  if (IsEveryone(group)) return "all";
  return group.has_max_degree() ? fmt::format("{}-{}", group.min_degree(), group.max_degree())
                                : fmt::format("{}+", group.min_degree());
}

}  // namespace linkrec
