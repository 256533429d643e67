#include "core/training/ranker/contest.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/recommend/ranker_lists.h"

namespace linkrec {
namespace {

constexpr size_t kFewestLists = 100;

}  // namespace

absl::Status Contest::Add(const ListTest& test, const NodeProfiles& profiles, const Ranker& blind,
                          const Ranker& challenger, const Progress& progress) {
  const Graph& known = profiles.graph();
  const size_t runs = kClosedForms.size() + 3;
  size_t run = 0;
  const auto measure = [&](absl::FunctionRef<std::vector<NodeId>(NodeId)> list_for) {
    return test.Run(list_for, kDefaultListLength, true, threads_, progress.Step(run++, runs));
  };
  const auto measure_ranker = [&](const Ranker& ranker) {
    return measure([&](NodeId user) {
      const auto neighborhood = neighborhoods_.Borrow();
      neighborhood->Walk(profiles, user, ranker.attributes);
      return NodesOf(RankerList(ranker, *neighborhood, CandidateFilter(known, user),
                                kDefaultListLength, kDefaultListLength));
    });
  };

  for (const Scorer scorer : kClosedForms) {
    const Answerer answerer{.scorer = scorer, .budget = WorkBudget::Quick()};
    LINKREC_ASSIGN_OR_RETURN(const BandedMetrics metrics, measure([&](NodeId user) {
                               return recommender_.TopNodes(known, answerer, user,
                                                            kDefaultListLength);
                             }));
    by_scorer_[scorer] += metrics;
  }
  LINKREC_ASSIGN_OR_RETURN(BandedMetrics metrics, measure_ranker(blind));
  by_scorer_[Scorer::kRanker] += metrics;
  if (served_ == nullptr) return absl::OkStatus();
  if (&challenger != &blind) {
    seen_by_served_ += test.size();
    LINKREC_ASSIGN_OR_RETURN(metrics, measure_ranker(challenger));
  }
  of_challenger_ += metrics;
  LINKREC_ASSIGN_OR_RETURN(metrics, measure_ranker(*served_));
  of_served_ += metrics;
  return absl::OkStatus();
}

bool Contest::IsTooSmall() const {
  return by_scorer_.empty() || by_scorer_.at(Scorer::kRanker).recalls.lists.size() < kFewestLists;
}

bool Contest::ServedIsClearlyBetter() const {
  const Recalls lead = of_served_.recalls.Minus(of_challenger_.recalls);
  return lead.Mean() > lead.Margin();
}

v1::RankerReport Contest::Report(bool undirected, bool uses_attributes) const {
  const Scorer rival = std::ranges::max(kClosedForms, {}, [&](Scorer scorer) {
    // In a directed graph anyone can follow anyone, so spammers could exploit such a formula.
    const bool is_safe = undirected || !RowOf(scorer).formula->rewards_following;
    return is_safe ? by_scorer_.at(scorer).recalls.Mean() : -1;
  });
  const Recalls& formula = by_scorer_.at(rival).recalls;
  const Recalls& ranker =
      (ServedIsClearlyBetter() ? of_served_ : by_scorer_.at(Scorer::kRanker)).recalls;
  const double allowance = uses_attributes ? formula.Minus(ranker).Margin() : 0;
  v1::RankerReport report;
  report.set_scorer(
      RowOf(ranker.Mean() + allowance > formula.Mean() ? Scorer::kRanker : rival).api_value);
  report.set_validation_recall(ranker.Mean());
  report.set_validation_recall_margin(ranker.Margin());
  report.set_best_closed_form(RowOf(rival).api_value);
  report.set_best_closed_form_recall(formula.Mean());
  report.set_best_closed_form_recall_margin(formula.Margin());
  report.set_validation_lists(ranker.lists.size());
  // A recall of links that the served ranker has learned from would flatter it.
  if (served_ != nullptr && 2 * seen_by_served_ < ranker.lists.size())
    report.set_previous_recall(of_served_.recalls.Mean());
  return report;
}

}  // namespace linkrec
