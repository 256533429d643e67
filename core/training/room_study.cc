#include "core/training/room_study.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/sort_distinct.h"

namespace linkrec {
namespace {

// Returns kNoTime if no link has a time.
Time LatestTime(const Graph& graph) {
  Time latest = kNoTime;
  graph.ForEachLink([&](NodeId, NodeId, Time time) {
    latest = std::max(latest, time);
    return true;
  });
  return latest;
}

}  // namespace

RoomStudy::RoomStudy(const v1::ListSettings& asked, size_t length) : length_(length) {
  if (asked.has_small_followers()) arrangement_.small_followers = asked.small_followers();
  if (asked.has_new_days()) arrangement_.new_days = asked.new_days();
  std::vector<double> shares = {0, 0.1, 0.2, 0.3, asked.small_share()};
  SortDistinct(shares);
  for (const double share : shares) shares_.push_back({share});
}

void RoomStudy::Measure(Recommender& recommender, const Answerer& answerer, const Graph& known,
                        const ListTest& lists, const Progress& progress) {
  const Recency* recency = answerer.profiles == nullptr ? nullptr : answerer.profiles->recency();
  const Smallness smallness(arrangement_,
                            recency == nullptr ? LatestTime(known) : recency->links().TimeAt(0));
  std::vector<std::vector<Suggestion>> best(lists.size());
  std::vector<std::vector<Suggestion>> small(lists.size());
  ParallelFor(0, lists.size(), [&](size_t i) {
    if (!progress.Report(1).ok()) return;
    const NodeId user = lists.users()[i];
    const auto list_with = [&](const Restrictions& restrictions) {
      return recommender.Shortlist(known, answerer, user,
                                   CandidateFilter(known, user, restrictions), length_, length_);
    };
    best[i] = list_with({});
    small[i] = list_with({.only_small = smallness});
  });

  const auto is_small = [&](NodeId node) { return smallness.Holds(known, node); };
  for (size_t i = 0; i < lists.size(); ++i) {
    const NodeId user = lists.users()[i];
    const std::span<const NodeId> wanted = lists.WantedBy(user);
    follows_ += wanted.size();
    small_follows_ += std::ranges::count_if(wanted, is_small);
    for (Share& share : shares_) {
      const std::vector<NodeId> list =
          NodesOf(WithSmallSlots(best[i], small[i], share.share, 0, length_));
      const float found = std::ranges::count_if(
          list, [&](NodeId node) { return std::ranges::binary_search(wanted, node); });
      share.recalls.lists.push_back({user, found / wanted.size()});
      share.slots += list.size();
      share.small_slots += std::ranges::count_if(list, is_small);
      share.accounts.insert(list.begin(), list.end());
    }
  }
}

v1::RoomStudy RoomStudy::Report() const {
  v1::RoomStudy report;
  report.set_small_followers(arrangement_.small_followers);
  report.set_new_days(arrangement_.new_days);
  report.set_lists(shares_[0].recalls.lists.size());
  report.set_small_follows(1.0 * small_follows_ / follows_);
  for (const Share& share : shares_) {
    v1::RoomTrial& trial = *report.add_trials();
    trial.set_small_share(share.share);
    trial.set_recall(share.recalls.Mean());
    trial.set_recall_margin(share.recalls.Minus(shares_[0].recalls).Margin());
    trial.set_small_slots(1.0 * share.small_slots / std::max<uint64_t>(share.slots, 1));
    trial.set_accounts(share.accounts.size());
  }
  return report;
}

}  // namespace linkrec
