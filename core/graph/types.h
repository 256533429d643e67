#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace linkrec {

// A node's number within one graph. A node keeps its number for life, and after its deletion a new
// node may get the same one; see NameTable. What users call an id is here the node's name.
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = std::numeric_limits<NodeId>::max();

struct NodePair {
  auto operator<=>(const NodePair&) const = default;

  NodeId source;
  NodeId target;
};

// Unix seconds.
using Time = int64_t;
inline constexpr Time kNoTime = std::numeric_limits<Time>::min();

// Whether a rule that lasts `until` then has ended. That is kNoTime for a rule without an end.
inline bool HasEnded(Time until, Time now) { return until != kNoTime && until <= now; }

// Counts the writes to a store, over all its graphs.
using Revision = uint64_t;

// Adds or removes one link. An import holds millions of these, so a removal is a special time.
struct LinkEdit {
  static constexpr Time kRemoval = kNoTime + 1;
  // A removal after which the target is not suggested to the source again.
  static constexpr Time kUnfollow = kNoTime + 2;

  static LinkEdit Removal(NodeId from, NodeId to) { return {from, to, kRemoval}; }
  bool removes() const { return time == kRemoval || time == kUnfollow; }

  NodeId source = 0;
  NodeId target = 0;
  Time time = kNoTime;
};

}  // namespace linkrec
