#pragma once

#include <Eigen/Core>

#include "core/math/simd.h"

namespace linkrec {

// Each signal measures what the links around a source u say in favor of a node v. Below, k is a
// middle node, and an arrow points from a follower to the node that it follows. In a "share", each
// k divides a weight of 1 among all the nodes that it reaches in that direction.
//
// The signals come in groups of kVectorWidth, so that one step of a walk is one vector addition.
enum Signal {
  // The first group is about paths on which k follows v.
  // The number of paths u→k→v.
  kOutOut,
  // The number of paths u←k→v.
  kInOut,
  kOutOutShare,
  kInOutShare,
  // kOutOutShare, with each k weighted by how recently u followed it.
  kRecentShare,
  kAdamicAdar,
  // The strengths of pi and pi-all.
  kPi,
  kPiAll,

  // The second group is mostly about paths on which v follows k.
  // The number of paths u→k←v.
  kOutIn = kVectorWidth,
  // The number of paths u←k←v.
  kInIn,
  kOutInShare,
  kInInShare,
  // The sum of 1/√(in-degree of k) over the paths u→k←v.
  kSameTaste,
  // The share over the paths u↔k↔v.
  kMutualShare,
  // The largest single term of kOutOutShare.
  kLargestShare,

  // The third group starts with the third hop, which leads to the nodes that are followed by the
  // nodes most similar to u. Each signal has its own meaning of similar.
  // Similar nodes follow the same nodes as u.
  kCoFollow = 2 * kVectorWidth,
  // Similar nodes have the same followers as u.
  kPeerFollow,
  // Similar nodes are followed by u and share most of their neighbors with u.
  kCloseFollow,
  // These are 1 if v→u and if u→v, respectively, and otherwise 0.
  kFollowsSource,
  kFollowedBySource,
  // Of a node without a path of two links, and only if the walk went on: the number of links that
  // lead to it, in any direction, and the chance that a random walk of that length ends there.
  kHops,
  kFlow,

  // The last two groups are 0 unless links have times. In the fourth, the paths of the four kinds
  // above are weighted by the freshness of the link between k and v.
  kFreshOutOut = 3 * kVectorWidth,
  kFreshInOut,
  kFreshOutIn,
  kFreshInIn,
  // These are weighted by the freshness of both links.
  kBothFreshOutOut,
  kBothFreshInOut,
  kBothFreshOutIn,
  kBothFreshInIn,

  // The fifth group takes a third hop along fresh links.
  // Similar nodes have lately followed the same nodes as u.
  kLatelyCoFollow = 4 * kVectorWidth,
  // Similar nodes have lately been followed by the same nodes as u.
  kLatelyPeerFollow,
  // Similar nodes are those of kCoFollow.
  kFreshCoFollow,
  // The followers of the nodes that kLatelyPeerFollow takes as similar.
  kLatelyPeerFollower,
  // This is kBothFreshOutOut for u's latest link alone, and then kBothFreshOutIn.
  kLatestOutOut,
  kLatestOutIn,
};

inline constexpr size_t kSignalGroups = 5;

constexpr size_t GroupOf(Signal signal) { return signal / kVectorWidth; }
constexpr size_t ColumnOf(Signal signal) { return signal % kVectorWidth; }

// All signals of one pair, indexed by Signal.
using Evidence = Eigen::Array<float, kSignalGroups * kVectorWidth, 1>;

// Takes out what v has added by following others lately.
inline void LeaveOutOwnFreshFollows(Evidence& evidence) {
  for (const Signal own : {kFreshOutIn, kFreshInIn, kBothFreshOutIn, kBothFreshInIn,
                           kLatelyPeerFollower, kLatestOutIn})
    evidence[own] = 0;
}

// Takes out all that v has added by following others.
inline void LeaveOutOwnFollows(Evidence& evidence) {
  for (const Signal own :
       {kOutIn, kInIn, kOutInShare, kInInShare, kSameTaste, kMutualShare, kFollowsSource})
    evidence[own] = 0;
  evidence[kPiAll] = evidence[kPi];
  LeaveOutOwnFreshFollows(evidence);
}

}  // namespace linkrec
