#include "core/recommend/small_accounts.h"

#include "absl/container/flat_hash_set.h"

namespace linkrec {
namespace {

// This many of an account's links are looked at in each direction. They are those with the lowest
// numbers, which tend to be the oldest.
constexpr size_t kLinksLookedAt = 32;
constexpr uint32_t kFollowersOfSponsor = 4;

}  // namespace

Smallness::Smallness(const Arrangement& arrangement, Time now)
    : most_followers_(arrangement.small_followers),
      new_since_(arrangement.new_days == 0 || now == kNoTime
                     ? kNoTime
                     : now - arrangement.new_days * kSecondsADay) {}

bool Smallness::IsNew(const Graph& graph, NodeId node) const {
  if (new_since_ == kNoTime) return false;
  bool is_new = true;
  size_t count = 0;
  const auto look_at = [&](Time time) {
    is_new = time >= new_since_;
    return is_new && ++count % kLinksLookedAt != 0;
  };
  graph.Out(node).ForEachFrom(0, [&](NodeId, Time time) { return look_at(time); });
  if (!is_new || graph.undirected()) return is_new;
  count = 0;
  graph.In(node).ForEachFrom(
      0, [&](NodeId follower, Time) { return look_at(*graph.Out(follower).Find(node)); });
  return is_new;
}

bool Smallness::HasSponsor(const Graph& graph, NodeId node) const {
  // Both sides have agreed to such a link.
  if (graph.undirected()) return graph.HasLinks(node);
  bool found = false;
  size_t count = 0;
  graph.In(node).ForEachFrom(0, [&](NodeId follower, Time) {
    found = graph.InDegree(follower) >= kFollowersOfSponsor && !IsNew(graph, follower);
    return !found && ++count < kLinksLookedAt;
  });
  return found;
}

std::vector<Suggestion> WithSmallSlots(std::span<const Suggestion> best,
                                       std::span<const Suggestion> small, double share,
                                       size_t ranks_before, size_t length) {
  std::vector<Suggestion> list;
  absl::flat_hash_set<NodeId> taken;
  const auto take_from = [&](std::span<const Suggestion>& rest) {
    while (!rest.empty() && !taken.insert(rest[0].node).second) rest = rest.subspan(1);
    if (!rest.empty()) list.push_back(rest[0]);
    return !rest.empty();
  };
  for (size_t rank = ranks_before + 1; list.size() < length; ++rank) {
    const bool is_kept = SmallSlotsIn(rank, share) > SmallSlotsIn(rank - 1, share);
    if (is_kept && take_from(small)) {
      list.back().origin = Origin::kSmall;
    } else if (!take_from(best) && !take_from(small)) {
      break;
    }
  }
  return list;
}

}  // namespace linkrec
