#include "server/metrics/feedback_metrics.h"

#include <algorithm>

#include "core/results/reports.h"
#include "server/metrics/gauge.h"

namespace linkrec {
namespace {

using prometheus::Labels;
using prometheus::Registry;
using Rows = google::protobuf::RepeatedPtrField<v1::ResultRow>;

// Models and screens come and go, so only those that were shown most of late have series.
constexpr int kMostSeries = 50;

// These are no counters, because a credit can move from one row to another.
void AddOutcome(Registry& registry, const Labels& labels, const v1::Outcome& outcome) {
  SetGauge(registry, "linkrec_results_shown", "Suggestions that were shown", labels,
           outcome.shown());
  SetGauge(registry, "linkrec_results_followed", "Those that a follow is credited to", labels,
           outcome.followed());
  SetGauge(registry, "linkrec_results_dismissed", "Those that a dismissal is credited to", labels,
           outcome.dismissed());
}

void AddResults(const std::string& graph, const Feedback& feedback, Time now, Registry& registry) {
  const v1::GetResultsResponse all = ResultsOf(feedback);
  const v1::GetResultsResponse lately = ResultsOf(feedback, now - kImpressionSeconds);
  const auto add = [&](const char* by, const Rows& rows, const Rows& recent) {
    const auto end = recent.begin() + std::min(recent.size(), kMostSeries);
    for (const v1::ResultRow& row : rows) {
      if (std::ranges::find(recent.begin(), end, row.name(), &v1::ResultRow::name) != end)
        AddOutcome(registry, {{"graph", graph}, {"by", by}, {"name", row.name()}}, row.outcome());
    }
  };
  AddOutcome(registry, {{"graph", graph}, {"by", "total"}, {"name", "all"}}, all.total());
  add("model", all.by_model(), lately.by_model());
  add("origin", all.by_origin(), lately.by_origin());
  add("rank", all.by_rank(), lately.by_rank());
  add("screen", all.by_screen(), lately.by_screen());
}

}  // namespace

void AddFeedbackMetrics(const std::string& graph, const Feedback& feedback, Time now,
                        Registry& registry) {
  SetGauge(registry, "linkrec_impressions", "Shown suggestions that are remembered",
           {{"graph", graph}}, feedback.impressions.size());
  SetGauge(registry, "linkrec_discount", "The share of its chance that a showing costs an account",
           {{"graph", graph}}, feedback.arrangement().discount);
  AddResults(graph, feedback, now, registry);
  if (feedback.running_experiment() == nullptr) return;
  const v1::Experiment experiment = ReportOn(*feedback.running_experiment());
  for (const v1::ArmReport& arm : experiment.arms()) {
    const Labels labels = {
        {"graph", graph}, {"experiment", experiment.name()}, {"arm", arm.arm().name()}};
    SetGauge(registry, "linkrec_arm_users", "Users who were shown an arm's lists", labels,
             arm.users());
    SetGauge(registry, "linkrec_arm_follows_per_user", "The follows credited to each of them",
             labels, arm.follows_per_user());
  }
}

}  // namespace linkrec
