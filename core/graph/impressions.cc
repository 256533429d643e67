#include "core/graph/impressions.h"

#include <algorithm>
#include <functional>

#include "core/base/sort_distinct.h"

namespace linkrec {
namespace {

bool Has(std::span<const Impression> impressions, NodeId account) {
  return std::ranges::find(impressions, account, &Impression::account) != impressions.end();
}

}  // namespace

History& Impressions::Edit(NodeId user) {
  users_.Grow(size_t{user} + 1);
  return Unshare(users_.Edit(user));
}

std::vector<Impression> Impressions::Add(NodeId user, const History::List& list,
                                         std::span<const Impression> shown) {
  if (shown.empty()) return {};
  History& history = Edit(user);
  size_t place = 0;
  size_t first = 0;
  for (; place < history.lists.size() && history.lists[place].id < list.id; ++place)
    first += history.lists[place].size;
  if (place == history.lists.size() || history.lists[place].id != list.id) {
    // Histories are most of the memory here, so they get no room to spare.
    history.lists.reserve(history.lists.size() + 1);
    history.lists.insert(history.lists.begin() + place, list)->size = 0;
  }
  uint16_t& size = history.lists[place].size;
  std::vector<Impression> added;
  for (const Impression& impression : shown) {
    if (Has(std::span(history.impressions).subspan(first, size), impression.account)) continue;
    if (!Has(history.impressions, impression.account)) shown_to_.Add(impression.account, user);
    added.push_back(impression);
  }
  history.impressions.reserve(history.impressions.size() + added.size());
  history.impressions.insert(history.impressions.begin() + first + size, added.begin(),
                             added.end());
  size += added.size();
  size_ += added.size();
  return added;
}

void Impressions::Trim(NodeId user, Time now) {
  const History* old = Of(user);
  if (old == nullptr) return;
  size_t lists = 0;
  size_t count = 0;
  for (const History::List& list : old->lists) {
    const bool is_too_much =
        old->impressions.size() - count > kMaxImpressionsOfUser && &list != &old->lists.back();
    if (!is_too_much && !list.HasExpired(now)) break;
    ++lists;
    count += list.size;
  }
  if (lists == 0) return;
  History& history = Edit(user);
  const std::span<const Impression> all = history.impressions;
  for (const Impression& impression : all.first(count)) {
    if (!Has(all.subspan(count), impression.account)) shown_to_.Remove(impression.account, user);
  }
  history.dropped = history.lists[lists - 1].id;
  history.lists = {history.lists.begin() + lists, history.lists.end()};
  history.impressions = {all.begin() + count, all.end()};
  size_ -= count;
}

void Impressions::ForgetUser(NodeId user) {
  const History* history = Of(user);
  if (history == nullptr) return;
  for (const Impression& impression : history->impressions)
    shown_to_.Remove(impression.account, user);
  size_ -= history->impressions.size();
  users_.Edit(user) = nullptr;
  users_.ReleaseIfBlank(user, std::logical_not());
}

void Impressions::ForgetAccounts(std::span<const NodeId> accounts, size_t most_viewers) {
  std::vector<NodeId> users;
  for (const NodeId account : accounts) {
    const size_t end = users.size() + most_viewers;
    ShownTo(account).ForEachFrom(0, [&](NodeId user, Time) {
      users.push_back(user);
      return users.size() < end;
    });
  }
  SortDistinct(users);
  for (const NodeId user : users) {
    History& history = Edit(user);
    size_t next = 0;
    size_t kept = 0;
    for (History::List& list : history.lists) {
      const size_t first = kept;
      for (const size_t end = next + list.size; next < end; ++next) {
        const Impression impression = history.impressions[next];
        if (std::ranges::binary_search(accounts, impression.account)) {
          shown_to_.Remove(impression.account, user);
        } else {
          history.impressions[kept++] = impression;
        }
      }
      list.size = kept - first;
    }
    size_ -= next - kept;
    history.impressions.resize(kept);
    std::erase_if(history.lists, [](const History::List& list) { return list.size == 0; });
  }
}

}  // namespace linkrec
