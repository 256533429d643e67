#pragma once

#include <Eigen/Core>

#include "core/math/simd.h"

namespace linkrec {

// What the links around a source u say for a node v. Below, k is a middle node. In a share, each k
// divides a weight of 1 among all whom it reaches that way.
//
// The signals come in groups of kVectorWidth, so that one step of a walk is one vector addition.
enum Signal {
  // Where k follows v.
  kOutOut,  // how many u→k→v there are
  kInOut,   // u←k→v
  kOutOutShare,
  kInOutShare,
  kRecentShare,  // kOutOutShare, with each k weighted by how lately u followed it
  kAdamicAdar,
  kPi,  // the strengths of pi and pi-all
  kPiAll,

  // Where v follows k.
  kOutIn = kVectorWidth,  // u→k←v
  kInIn,                  // u←k←v
  kOutInShare,
  kInInShare,
  kSameTaste,     // Σ 1/√in-degree over u→k←v
  kMutualShare,   // over u↔k↔v
  kLargestShare,  // the largest single term of kOutOutShare

  // The third hop: whom those follow who are most like u.
  kCoFollow = 2 * kVectorWidth,  // alike in whom they follow
  kPeerFollow,                   // alike in who follows them
  kCloseFollow,                  // followed by u, and sharing most of their ties with u
  kFollowsSource,                // 1 if v→u
  kFollowedBySource,
};

inline constexpr size_t kSignalGroups = 3;

constexpr size_t GroupOf(Signal signal) { return signal / kVectorWidth; }
constexpr size_t ColumnOf(Signal signal) { return signal % kVectorWidth; }

using Evidence = Eigen::Array<float, kSignalGroups * kVectorWidth, 1>;

}  // namespace linkrec
