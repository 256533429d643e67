// These bounds keep spammers out of the ranker's lists. What an account can gain by its own actions
// is limited by what it has earned, which is the worth, according to Trust, of the follows that it
// has received. The bounds are fixed and not learned, so they also hold for an account unlike any
// in training. In an undirected graph both sides agree to a link, and nothing is bounded.

#pragma once

#include "core/base/random.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

inline constexpr float kFreeLinks = 20;
inline constexpr float kFollowsPerEarned = 5;
inline constexpr float kFollowersPerEarned = 50;
inline constexpr float kLeastEarnedForStrangers = 0.5F;
inline constexpr float kEarnedForActivity = 3;

// Returns whether the account's own follows count as evidence for it in that user's list. They
// count for every user as long as the account follows no more than its allowance. Beyond that, they
// count for a fixed, random share of the users. That share falls with the square of the excess, so
// an account that follows more reaches fewer.
inline bool FollowsCount(const NodeProfiles& profiles, NodeId account, NodeId user) {
  const Graph& graph = profiles.graph();
  if (graph.undirected() || account == kNoNode || graph.OutDegree(account) <= kFreeLinks)
    return true;
  const float share =
      (kFreeLinks + kFollowsPerEarned * profiles.Earned(account)) / graph.OutDegree(account);
  return share >= 1 || Random{account, user}.Uniform() < share * share;
}

// Returns whether it speaks for the account, in a stranger's list, that it has just been active.
// Unfollowing and following again makes any link new at no cost, so the number of links does not
// bound that. It counts for a fixed, random share of the users, which grows with the square of what
// the account has earned. That must not depend on the activity, or the ranker would learn to tell
// it from its absence.
inline bool ActivityCounts(const NodeProfiles& profiles, NodeId account, NodeId user) {
  if (profiles.graph().undirected()) return true;
  const float share = profiles.Earned(account) / kEarnedForActivity;
  return Random{user, account, 1}.Uniform() < share * share;
}

// Whether the account may be offered to users with whom it has no connection. It must have earned
// something, and enough to vouch for the number of its followers.
inline bool MayMeetStrangers(const NodeProfiles& profiles, NodeId account) {
  const Graph& graph = profiles.graph();
  if (graph.undirected()) return true;
  const float earned = profiles.Earned(account);
  return earned >= kLeastEarnedForStrangers &&
         graph.InDegree(account) <= kFreeLinks + kFollowersPerEarned * earned;
}

// Whether an account that has not earned that may be offered to a user with whom it shares values.
// Anyone can claim any values, so this holds for about as many users as the account may follow for
// free, whatever it claims. `share` is Kinship::ShareFrom.
inline bool MayMeetKin(const NodeProfiles& profiles, NodeId account, NodeId user, float share) {
  return share > 0 && profiles.graph().InDegree(account) <= kFreeLinks &&
         Random{user, account, 2}.Uniform() < kFreeLinks * share;
}

}  // namespace linkrec
