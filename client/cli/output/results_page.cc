#include "client/cli/output/results_page.h"

#include <algorithm>
#include <map>

#include "absl/time/civil_time.h"
#include "client/cli/output/figures.h"
#include "client/cli/output/findings.h"
#include "client/cli/output/html_page.h"
#include "client/cli/output/svg_chart.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {
namespace {

using Rows = google::protobuf::RepeatedPtrField<v1::ResultRow>;

// A table has at most this many rows.
constexpr int kMostRows = 30;

std::string Shown(std::string_view text) { return EscapeMarkup(Printable(text)); }

std::string Aside(std::string_view text) {
  return fmt::format("<p class=aside>{}</p>\n", EscapeMarkup(text));
}

// Returns the words for a name, or the name itself if there are none.
std::string InWords(const std::map<std::string, std::string>& words, const std::string& name) {
  const auto found = words.find(name);
  return found == words.end() ? name : found->second;
}

std::string OriginInWords(const std::string& name) {
  return InWords({{"network", "Near the user in the network"},
                  {"model", "Picked by the trained model"},
                  {"popular", "Among the most followed or most active"},
                  {"requested", "Named by the application"},
                  {"attributes", "Matches the user's profile"},
                  {"small", "New or little followed, in a slot kept for those"}},
                 name);
}

std::string ModelInWords(const std::string& name) {
  if (const size_t space = name.find(' '); space != std::string::npos)
    return fmt::format("Trained model {} ({})", name.substr(space + 1), name.substr(0, space));
  if (name == "similar") return "Accounts like the one being viewed";
  return name == "popularity" ? "The most followed accounts"
                              : fmt::format("A fixed formula ({})", name);
}

std::string RankInWords(const std::string& name) {
  return (name.find_first_of("-+") == std::string::npos ? "Place " : "Places ") + name;
}

std::string ScreenInWords(const std::string& name) {
  return InWords({{"(none)", "No screen was named"}, {"(other)", "Other screens"}}, name);
}

// Returns a bar for the rate with a line for its interval, on a scale that ends at `most`.
std::string Bar(const v1::Outcome& outcome, double most) {
  const auto place = [&](double rate) { return 100 * std::min(rate / most, 1.0); };
  return fmt::format(
      "<div class=bar><b style='width:{:.1f}%'></b><i "
      "style='left:{:.1f}%;right:{:.1f}%'></i></div>",
      place(outcome.rate()), place(outcome.rate_low()), 100 - place(outcome.rate_high()));
}

std::string Breakdown(std::string_view heading, std::string_view about, const std::string& column,
                      const Rows& rows, std::string (*in_words)(const std::string&)) {
  const int count = std::min(rows.size(), kMostRows);
  double most = 0;
  for (int i = 0; i < count; ++i) most = std::max(most, 1.25 * rows[i].outcome().rate());
  std::vector<std::vector<std::string>> cells;
  for (int i = 0; i < count; ++i) {
    const v1::Outcome& outcome = rows[i].outcome();
    cells.push_back({Shown(in_words(rows[i].name())), Grouped(outcome.shown()),
                     Grouped(outcome.followed()), RateOf(outcome),
                     Bar(outcome, most > 0 ? most : 1), IntervalOf(outcome),
                     Grouped(outcome.dismissed())});
  }
  return fmt::format("<h2>{}</h2>\n", heading) + Aside(about) +
         HtmlTable({column, "Shown", "Followed", "Follow rate", "", "Likely range", "Dismissed"},
                   cells, 4) +
         (count < rows.size() ? Aside(fmt::format("These are the {} that were shown most.", count))
                              : "");
}

std::string DaysSection(const Rows& rows) {
  std::vector<DayValue> rates;
  std::vector<DayValue> counts;
  for (const v1::ResultRow& row : rows) {
    absl::CivilDay date;
    if (!absl::ParseCivilTime(row.name(), &date)) continue;
    const int64_t day = date - absl::CivilDay();
    const v1::Outcome& outcome = row.outcome();
    rates.push_back({day, outcome.rate(), outcome.rate_low(), outcome.rate_high()});
    counts.push_back({day, static_cast<double>(outcome.shown())});
  }
  if (rates.empty()) return "";
  return "<h2>Day by day</h2>\n<h3>Follow rate</h3>\n" +
         Aside(
             "A dot is the share of that day's suggestions that were followed. The band around it "
             "is the likely range: the fewer were shown, the wider it is, and it may run off the "
             "chart.") +
         SvgRatesByDay("follow rate by day", rates) + "<h3>Suggestions shown</h3>\n" +
         SvgCountsByDay("suggestions shown by day", counts);
}

std::string ResultsSections(const v1::GetResultsResponse& results) {
  return DaysSection(results.by_day()) +
         Breakdown("By model",
                   "The model is the method that chose the suggestions. Models may have served "
                   "different days and users, so only an experiment compares them fairly.",
                   "Model", results.by_model(), ModelInWords) +
         Breakdown("By kind of suggestion", "This is how an account came to be suggested.", "Kind",
                   results.by_origin(), OriginInWords) +
         Breakdown("By place in the list",
                   "The first places get the best suggestions, and also the most attention.",
                   "Place", results.by_rank(), RankInWords) +
         Breakdown("By screen", "This is where in the application the list appeared.", "Screen",
                   results.by_screen(), ScreenInWords);
}

std::string DateOf(int64_t time) {
  return absl::FormatCivilTime(absl::CivilDay(absl::CivilSecond() + time));
}

std::string ExperimentSection(const v1::Experiment& experiment) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::ArmReport& arm : experiment.arms()) {
    rows.push_back(
        {fmt::format("{}<br><small>{}</small>", Shown(arm.arm().name()), Shown(MakeupOf(arm))),
         Grouped(arm.users()), fmt::format("{:.3f}", arm.follows_per_user()), DifferenceOf(arm),
         RelativeDifferenceOf(experiment, arm)});
  }
  const std::string period = experiment.has_stopped_at()
                                 ? fmt::format("ran from {} to {}", DateOf(experiment.started_at()),
                                               DateOf(experiment.stopped_at()))
                                 : "running since " + DateOf(experiment.started_at());
  return fmt::format("<h3>{} <small>({})</small></h3>\n", Shown(experiment.name()), period) +
         Paragraphs(VerdictOf(experiment)) +
         HtmlTable(
             {"Group", "Users", "Follows per user", "Difference (likely range)", "In percent"},
             rows, 3);
}

std::string ExperimentsSection(const v1::ListExperimentsResponse& listed) {
  if (listed.experiments().empty()) return "";
  std::string html =
      "<h2>Experiments</h2>\n" +
      Aside(
          std::string("An experiment splits the users at random into groups that get different "
                      "suggestions, and compares each group with the first, over all its days. ") +
          kLookAnyDay);
  for (int i = listed.experiments_size() - 1; i >= 0; --i)
    html += ExperimentSection(listed.experiments(i));
  return html;
}

std::string PeriodOf(const Rows& days) {
  if (days.empty()) return "";
  if (days.size() == 1) return fmt::format(" on {} (UTC)", days[0].name());
  return fmt::format(" from {} to {} (UTC)", days[0].name(), days.rbegin()->name());
}

}  // namespace

std::string ResultsPage(std::string_view graph, const v1::GetResultsResponse& results,
                        const v1::ListExperimentsResponse& experiments) {
  constexpr char kHeading[] = "Do people follow our suggestions?";
  const std::string about =
      Aside(fmt::format("The accounts that were suggested to users of the graph {}{}.",
                        Quoted(graph), PeriodOf(results.by_day())));
  if (results.total().shown() == 0) {
    return HtmlPage(graph, kHeading,
                    about +
                        Headline({"No suggestions were recorded as shown in this period.",
                                  "Figures appear here once the application reports which "
                                  "suggestions it has shown to its users."}) +
                        ExperimentsSection(experiments));
  }
  return HtmlPage(
      graph, kHeading,
      about + Headline(SummaryOf(results)) + ResultsSections(results) +
          ExperimentsSection(experiments) + "<h2>How to read the figures</h2>\n" +
          Aside(
              "An account counts each time that it is shown to a user, and a follow counts once, "
              "on the day "
              "of the suggestion. A likely range is a 95% interval. The user might have found the "
              "account without the suggestion, so these are not all additional follows."));
}

}  // namespace linkrec
