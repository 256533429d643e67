#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// What a scorer says about one pair.
struct Estimate {
  double score = 0;
  // A calibrated forecast that the link will form.
  std::optional<double> probability;
  // The probability of the link within the scorer's own model, which is not calibrated.
  std::optional<double> model_probability;
  // Whether a work budget left out evidence.
  bool cut = false;
  // Whether the ranker's bounds on spam have put the target below all others.
  bool held_back = false;
};

// Says why a node was a candidate. These are the API's values, which are also stored.
enum class Origin : uint8_t {
  kNetwork = 1,     // The links around the source hold evidence for it.
  kPopular = 2,     // It is among the most followed, or the most active.
  kModel = 3,       // ORFP scored every node.
  kRequested = 4,   // The request named it.
  kAttributes = 5,  // It has attributes like the source's, or nodes with such attributes follow it.
  kSmall = 6,       // It has a slot that is kept for small accounts.
};

struct Suggestion {
  NodeId node = kNoNode;
  Estimate estimate;
  Origin origin = Origin::kNetwork;
  // These three are set by Discount. The merit is the logarithm of the node's chance without it.
  double merit = 0;
  uint32_t times_shown = 0;
  double discount = 0;
};

inline std::vector<NodeId> NodesOf(const std::vector<Suggestion>& list) {
  std::vector<NodeId> nodes(list.size());
  std::ranges::transform(list, nodes.begin(), &Suggestion::node);
  return nodes;
}

}  // namespace linkrec
