#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/limits.h"
#include "core/graph/node_sets.h"
#include "core/graph/outcomes.h"

namespace linkrec {

// What one user has been shown lately.
struct History {
  struct List {
    bool operator==(const List&) const = default;
    bool HasExpired(Time now) const { return now - TimeOfList(id) >= kImpressionSeconds; }

    ListId id = 0;
    // Its first part was reported then, and all of it counts on that day.
    Time shown_at = 0;
    DayOutcomes::Rows rows;
    // These are as in ServedList.
    uint32_t experiment = 0;
    uint8_t arm = 0;
    // This many of `impressions` are this list's, and at least one.
    uint16_t size = 0;
  };

  // Calls visit(list, its impressions), the oldest list first.
  template <typename Visit>
  void ForEachList(Visit visit) const {
    const Impression* next = impressions.data();
    for (const List& list : lists)
      visit(list, std::span(std::exchange(next, next + list.size), list.size));
  }

  // The ids ascend. The impressions come in the order of their lists.
  std::vector<List> lists;
  std::vector<Impression> impressions;
  // The latest list that has been dropped. It cannot be told whether one up to it was reported.
  ListId dropped = 0;
  // The latest experiment that has counted the user, and the follows that it has counted.
  uint32_t experiment = 0;
  uint32_t experiment_follows = 0;
};

// The history of each user, and an index from each account to the users who were shown it. Copies
// share memory, with CowArray's rule for threads.
class Impressions {
 public:
  // Takes any node, kNoNode too, and returns null for one without a history.
  const History* Of(NodeId user) const {
    return user < users_.size() ? users_[user].get() : nullptr;
  }
  const NeighborList& ShownTo(NodeId account) const { return shown_to_.Of(account); }

  // Calls visit(list, impression) for each time that the pair's source was shown its target, the
  // oldest first. Both belong to the source's history.
  template <typename Visit>
  void ForEachOfPair(NodePair pair, Visit visit) const {
    const History* history = Of(pair.source);
    if (history == nullptr) return;
    history->ForEachList([&](const History::List& list, std::span<const Impression> shown) {
      const auto found = std::ranges::find(shown, pair.target, &Impression::account);
      if (found != shown.end()) visit(list, *found);
    });
  }

  // Whether the node has a history, or is in one.
  bool Involve(NodeId node) const { return Of(node) != nullptr || !ShownTo(node).empty(); }

  // All users with a history have numbers below this.
  size_t user_limit() const { return users_.size(); }
  // Counts the impressions of all histories.
  uint64_t size() const { return size_; }

  // Returns the user's history, which is made if there is none. Lists and impressions are only
  // added and removed by the functions below.
  History& Edit(NodeId user);

  // Puts the list into the user's history, unless it has one with that id. It then adds those of
  // the impressions whose accounts that one lacks, and returns them.
  std::vector<Impression> Add(NodeId user, const History::List& list,
                              std::span<const Impression> shown);
  // Drops the user's oldest lists while they have expired, or pass kMaxImpressionsOfUser.
  void Trim(NodeId user, Time now);
  // Takes away the user's history.
  void ForgetUser(NodeId user);
  // Takes the accounts, which ascend, out of the histories of each one's first `most_viewers`. This
  // must be settled.
  void ForgetAccounts(std::span<const NodeId> accounts, size_t most_viewers);

  // Ends a series of edits, and brings ShownTo up to date.
  void Settle() { shown_to_.Settle(); }

  // Visits, ascending, the users whose history has changed since this was copied from `before`.
  template <typename Visit>
  void ForEachEditedUser(const Impressions& before, Visit visit) const {
    users_.ForEachUnshared(before.users_, [&](NodeId user) {
      if (Of(user) != before.Of(user)) visit(user);
    });
  }

 private:
  CowArray<std::shared_ptr<History>, 5> users_;
  NodeSets shown_to_;
  uint64_t size_ = 0;
};

}  // namespace linkrec
