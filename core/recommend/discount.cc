#include "core/recommend/discount.h"

#include <utility>

namespace linkrec {

Discount::Discount(const History* history, const Arrangement& arrangement, Time now)
    : log_kept_(std::log1p(-arrangement.discount)) {
  if (history == nullptr) return;
  seen_.reserve(history->impressions.size());
  history->ForEachList([&](const History::List& list, std::span<const Impression> shown) {
    if (list.HasExpired(now)) return;
    const double exposure = ExposureAfter(now - list.shown_at, arrangement.recovery_days);
    for (const Impression& impression : shown) {
      Seen& seen = seen_[impression.account];
      ++seen.times;
      if (!impression.followed) seen.exposure += exposure;
    }
  });
}

double Discount::Mark(Suggestion& item) const {
  const auto found = seen_.find(item.node);
  if (found == seen_.end()) return 0;
  const double log_kept = log_kept_ * found->second.exposure;
  item.times_shown = found->second.times;
  // Unrounded, this would make replies differ from one second to the next.
  item.discount = std::round(1000 * std::abs(std::expm1(log_kept))) / 1000;
  return log_kept;
}

void Discount::Apply(std::vector<Suggestion>& list) const {
  for (size_t i = 0; i < list.size(); ++i) list[i].merit = MeritOf(list[i].estimate, i);
  if (seen_.empty()) return;
  std::vector<std::pair<double, size_t>> order;
  order.reserve(list.size());
  for (size_t i = 0; i < list.size(); ++i) {
    const double loss = -list[i].merit - Mark(list[i]);
    order.emplace_back(list[i].estimate.held_back ? HUGE_VAL : loss, i);
  }
  std::ranges::sort(order);
  std::vector<Suggestion> sorted;
  sorted.reserve(list.size());
  for (const auto& [loss, index] : order) sorted.push_back(list[index]);
  list = std::move(sorted);
}

}  // namespace linkrec
