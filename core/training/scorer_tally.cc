#include "core/training/scorer_tally.h"

#include <cmath>
#include <numeric>
#include <optional>

namespace linkrec {
namespace {

void AddGroup(const ListMetrics& sums, bool follow_backs, uint32_t min_degree,
              std::optional<uint32_t> max_degree, v1::ScorerQuality& quality) {
  if (sums.users == 0) return;
  v1::ListQuality& group = *quality.add_lists();
  group.set_no_follow_backs(!follow_backs);
  group.set_min_degree(min_degree);
  if (max_degree) group.set_max_degree(*max_degree);
  group.set_users(sums.users);
  group.set_recall(sums.recall / sums.users);
  group.set_precision(sums.precision / sums.users);
  group.set_ndcg(sums.ndcg / sums.users);
  group.set_mrr(sums.reciprocal_rank / sums.users);
  group.set_popular_share(sums.popular_share / sums.users);
  for (const double recall : sums.recall_curve) group.add_recall_curve(recall / sums.users);
}

}  // namespace

v1::ScorerQuality ScorerTally::Quality(const ScorerTally* automatic) const {
  v1::ScorerQuality quality;
  quality.set_scorer(RowOf(scorer).api_value);
  const double runs = aucs.size();
  quality.set_auc(std::reduce(aucs.begin(), aucs.end()) / runs);
  double squares = 0;
  for (const double auc : aucs) squares += std::pow(auc - quality.auc(), 2);
  if (runs > 1) quality.set_auc_deviation(std::sqrt(squares / (runs - 1)));
  for (const bool follow_backs : {true, false}) {
    const auto kind =
        follow_backs ? &ScorerTally::with_follow_backs : &ScorerTally::without_follow_backs;
    const BandedMetrics& lists = this->*kind;
    if (lists.recalls.lists.empty()) continue;
    AddGroup(lists.Total(), follow_backs, 0, std::nullopt, quality);
    v1::ListQuality& everyone = *quality.mutable_lists()->rbegin();
    everyone.set_recall_margin(lists.recalls.Margin());
    if (automatic != nullptr && automatic != this)
      everyone.set_margin_against_auto(lists.recalls.Minus((automatic->*kind).recalls).Margin());
    for (size_t band = 0; band < kDegreeBands.size(); ++band) {
      const bool last = band + 1 == kDegreeBands.size();
      AddGroup(lists.bands[band], follow_backs, kDegreeBands[band],
               last ? std::nullopt : std::optional(kDegreeBands[band + 1] - 1), quality);
    }
  }
  return quality;
}

}  // namespace linkrec
