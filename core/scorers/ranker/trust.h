#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// How much each account's follow is worth as a sign that its target is no spammer.
//
// Trust starts evenly among the established accounts, and flows along follows for a few steps, as
// in TrustRank. An account divides what it has among all whom it follows, so following more people
// makes none. A ring thus has only what flows into it from outside, however its members follow each
// other. Established are those outside the newest fifth of the accounts that also lie in a large
// strongly connected component, if the graph has one.
struct Trust {
  // Takes time and memory in proportion to the graph's size. In an undirected graph both sides
  // agree to a link, so only the kin need trust, which need no link with the user. There the result
  // is null unless the graph has attributes that may be learned from.
  static std::shared_ptr<const Trust> Of(const Graph& graph);

  // Returns a worth from 0 to 1. An ordinary account's is 1, and that of one that came later is 0.
  // What the account had is divided among those whom it follows in `graph`, their number rounded
  // up to a power of two, so the worth changes only when they have doubled.
  float WorthOfFollowBy(const Graph& graph, NodeId node) const;

  // For each account, how many follows of full worth it can make: 0 for none, and otherwise
  // 2^((code - 64) / 8).
  std::vector<uint8_t> codes;
  // The graph's count of arrivals when the codes were computed.
  uint64_t arrivals = 0;
};

}  // namespace linkrec
