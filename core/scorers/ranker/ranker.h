#pragma once

#include <memory>

#include "core/scorers/ranker/link_clock.h"
#include "core/scorers/ranker/network.h"
#include "core/scorers/ranker/trust.h"

namespace linkrec {

// All that is learned of a ranker.
struct Ranker {
  Network network;
  std::shared_ptr<const LinkClock> clock;  // This is null if it did not learn from times.
  // This is null for an undirected graph, and may be for a ranker that was stored in format 1.
  std::shared_ptr<const Trust> trust;
};

}  // namespace linkrec
