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
};

// Says why a node was a candidate.
enum class Origin {
  kNetwork,     // The links around the source hold evidence for it.
  kPopular,     // It is among the most followed, or the most active.
  kModel,       // ORFP scored every node.
  kRequested,   // The request named it.
  kAttributes,  // Its attributes are like the source's, or the nodes with such attributes follow
                // it.
};

struct Suggestion {
  NodeId node = kNoNode;
  Estimate estimate;
  Origin origin = Origin::kNetwork;
};

inline std::vector<NodeId> NodesOf(const std::vector<Suggestion>& list) {
  std::vector<NodeId> nodes(list.size());
  std::ranges::transform(list, nodes.begin(), &Suggestion::node);
  return nodes;
}

}  // namespace linkrec
