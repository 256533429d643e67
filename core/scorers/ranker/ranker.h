#pragma once

#include <memory>
#include <vector>

#include "core/scorers/ranker/calibration.h"
#include "core/scorers/ranker/network.h"
#include "core/scorers/ranker/trust.h"

namespace linkrec {

// All that is learned of a ranker.
struct Ranker {
  // Whether it has learned from the times of links.
  bool timed() const {
    return network.input_count() == FeatureCount(/*timed=*/true, attributes.size());
  }

  Network network;
  Calibration calibration;
  // This may be null for an undirected graph.
  std::shared_ptr<const Trust> trust;
  // The fewest links that shared the latest time at any moment that it has learned from. Where
  // times are coarse, it has never seen a newer link, and so must not be shown one.
  size_t resolution = 1;
  // The latest time among the links that the network has learned from.
  Time learned_until = kNoTime;
  // The network has inputs for these, in this order.
  std::vector<LearnedAttribute> attributes;
};

}  // namespace linkrec
