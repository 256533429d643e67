#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/graph/types.h"

namespace linkrec {

// What a scorer says about one pair.
struct Estimate {
  double score = 0;
  std::optional<double> probability;        // a calibrated forecast
  std::optional<double> model_probability;  // what the scorer's own model says
  bool cut = false;                         // whether a work budget left out evidence
};

// Why a node was a candidate. The numbers are those of Origin in the API.
enum class Origin {
  kNetwork,    // The links around the source hold evidence for it.
  kPopular,    // It is among the most followed.
  kModel,      // ORFP scored every node.
  kRequested,  // The request named it.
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
