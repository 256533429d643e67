// Slots for the accounts that are new or little followed, which would otherwise rarely be shown.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/graph/graph.h"
#include "core/graph/list_settings.h"
#include "core/recommend/suggestion.h"

namespace linkrec {

// Says which accounts are small.
class Smallness {
 public:
  Smallness(const Arrangement& arrangement, Time now);

  bool Holds(const Graph& graph, NodeId node) const {
    return graph.InDegree(node) <= most_followers_ || IsNew(graph, node);
  }

  // Whether an account that is neither new nor nearly without followers follows it.
  bool HasSponsor(const Graph& graph, NodeId node) const;

  // Whether it may have a slot in the user's list. Nobody can tell a newcomer without a sponsor
  // from a throwaway account, so that is eligible for a fixed, random tenth of the users.
  bool MayHaveSlot(const Graph& graph, NodeId node, NodeId user) const {
    return Holds(graph, node) && (Random{user, node, 3}.Below(10) == 0 || HasSponsor(graph, node));
  }

 private:
  // The graph does not know when an account was made, so a new one is one without an old link.
  bool IsNew(const Graph& graph, NodeId node) const;

  uint32_t most_followers_;
  Time new_since_;
};

// Counts the slots for small accounts among the first ranks.
inline size_t SmallSlotsIn(size_t ranks, double share) { return ranks * share + 1e-6; }

// Returns up to `length` suggestions for the ranks after `ranks_before`. Each slot gets the first
// account that is still free of the list that it is for, or else of the other.
std::vector<Suggestion> WithSmallSlots(std::span<const Suggestion> best,
                                       std::span<const Suggestion> small, double share,
                                       size_t ranks_before, size_t length);

}  // namespace linkrec
