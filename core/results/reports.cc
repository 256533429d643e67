#include "core/results/reports.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/time/time.h"
#include "core/base/error.h"
#include "core/results/intervals.h"
#include "core/scorers/scorer_table.h"

namespace linkrec {
namespace {

using Rows = google::protobuf::RepeatedPtrField<v1::ResultRow>;

v1::Outcome MessageOf(const ShownCounts& outcome) {
  v1::Outcome message;
  message.set_shown(outcome.shown);
  message.set_followed(outcome.followed);
  message.set_dismissed(outcome.dismissed);
  message.set_rate(outcome.shown == 0 ? 0 : 1.0 * outcome.followed / outcome.shown);
  const auto [low, high] = RateInterval(outcome);
  message.set_rate_low(low);
  message.set_rate_high(high);
  return message;
}

void AddRow(Rows& rows, const std::string& name, const ShownCounts& outcome) {
  if (outcome.shown == 0) return;
  v1::ResultRow& row = *rows.Add();
  row.set_name(name);
  *row.mutable_outcome() = MessageOf(outcome);
}

void AddMostShown(Rows& rows, const std::map<std::string, ShownCounts>& outcomes) {
  std::vector<std::pair<std::string, ShownCounts>> sorted(outcomes.begin(), outcomes.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& row) { return row.second.shown; });
  sorted.resize(std::min(sorted.size(), kMaxResultRows));
  for (const auto& [name, outcome] : sorted) AddRow(rows, name, outcome);
}

std::string NameOfSource(const ListSource& source) {
  if (source.scorer == 0) return "similar";
  const ScorerRow* row = FindScorer(static_cast<v1::Scorer>(source.scorer));
  const std::string_view scorer = row == nullptr ? "unknown" : row->name;
  return source.model_version == 0 ? std::string(scorer)
                                   : fmt::format("{} {}", scorer, source.model_version);
}

std::string NameOfOrigin(size_t origin) {
  const std::string& name = v1::Origin_Name(static_cast<v1::Origin>(origin));
  return absl::AsciiStrToLower(name.substr(name.find('_') + 1));
}

std::string NameOfBand(size_t band) {
  const int first = kRankBands[band];
  if (band + 1 == kRankBands.size()) return fmt::format("{}+", first);
  const int last = kRankBands[band + 1] - 1;
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

// The sums over several days.
struct Sums {
  void Add(const DayOutcomes& day) {
    total += day.Total();
    for (const auto& [source, outcome] : day.by_source) by_model[NameOfSource(source)] += outcome;
    for (const auto& [screen, outcome] : day.by_screen)
      by_screen[screen.empty() ? "(none)" : screen] += outcome;
    for (size_t origin = 0; origin < day.by_origin.size(); ++origin) {
      if (day.by_origin[origin].shown > 0) by_origin[NameOfOrigin(origin)] += day.by_origin[origin];
    }
    for (size_t band = 0; band < by_rank.size(); ++band) by_rank[band] += day.by_rank[band];
  }

  ShownCounts total;
  std::map<std::string, ShownCounts> by_model;
  std::map<std::string, ShownCounts> by_origin;
  std::map<std::string, ShownCounts> by_screen;
  std::array<ShownCounts, kRankBands.size()> by_rank;
};

void Compare(const Experiment& experiment, size_t arm, v1::ArmReport& report) {
  report.set_finding(v1::FINDING_TOO_EARLY);
  const Arm& first = experiment.arms[0];
  if (first.users == 0 || report.users() == 0) return;
  report.set_difference(report.follows_per_user() - FollowsPerUser(first));
  const std::optional<Interval> interval = DifferenceInterval(experiment, arm);
  if (!interval) return;
  report.set_difference_low(interval->low);
  report.set_difference_high(interval->high);
  if (interval->low > 0) report.set_finding(v1::FINDING_BETTER);
  if (interval->high < 0) report.set_finding(v1::FINDING_WORSE);
}

}  // namespace

v1::GetResultsResponse ResultsOf(const Feedback& feedback, Time since, Time until) {
  v1::GetResultsResponse results;
  Rows& days = *results.mutable_by_day();
  Sums sums;
  const size_t end =
      until < 0 ? 0 : std::min<size_t>(until / kSecondsADay + 1, feedback.days.size());
  for (size_t day = std::max<Time>(since, 0) / kSecondsADay; day < end; ++day) {
    if (feedback.days[day] == nullptr) continue;
    sums.Add(*feedback.days[day]);
    AddRow(days, absl::FormatCivilTime(absl::CivilDay(1970) + day), feedback.days[day]->Total());
  }
  days.DeleteSubrange(0, std::max<int>(days.size() - kMaxResultRows, 0));
  *results.mutable_total() = MessageOf(sums.total);
  AddMostShown(*results.mutable_by_model(), sums.by_model);
  AddMostShown(*results.mutable_by_origin(), sums.by_origin);
  AddMostShown(*results.mutable_by_screen(), sums.by_screen);
  for (size_t band = 0; band < kRankBands.size(); ++band)
    AddRow(*results.mutable_by_rank(), NameOfBand(band), sums.by_rank[band]);
  results.set_credit_seconds(feedback.policy.credit_window());
  return results;
}

v1::Experiment ReportOn(const Experiment& experiment) {
  v1::Experiment message;
  message.set_name(experiment.name);
  message.set_started_at(experiment.started_at);
  if (experiment.stopped_at) message.set_stopped_at(*experiment.stopped_at);
  message.set_served_arm(experiment.served_arm);
  for (size_t i = 0; i < experiment.arms.size(); ++i) {
    const Arm& arm = experiment.arms[i];
    v1::ArmReport& report = *message.add_arms();
    v1::Arm& asked = *report.mutable_arm();
    asked.set_name(arm.name);
    asked.set_weight(arm.weight);
    asked.set_scorer(static_cast<v1::Scorer>(arm.asked.scorer));
    asked.set_model_version(arm.asked.model_version);
    *asked.mutable_settings() = MessageOf(arm.settings);
    report.set_scorer(static_cast<v1::Scorer>(arm.source.scorer));
    report.set_model_version(arm.source.model_version);
    report.set_users(arm.users);
    *report.mutable_outcome() = MessageOf(arm.outcome);
    report.set_follows_per_user(FollowsPerUser(arm));
    if (i > 0) Compare(experiment, i, report);
  }
  return message;
}

v1::ListSettings MessageOf(const ListSettings& settings) {
  v1::ListSettings message;
  if (settings.discount) message.set_discount(*settings.discount);
  if (settings.recovery_days) message.set_recovery_days(*settings.recovery_days);
  if (settings.small_share) message.set_small_share(*settings.small_share);
  if (settings.small_followers) message.set_small_followers(*settings.small_followers);
  if (settings.new_days) message.set_new_days(*settings.new_days);
  return message;
}

}  // namespace linkrec
