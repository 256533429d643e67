#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/scorers/ranker/link_clock.h"
#include "core/scorers/ranker/network.h"
#include "core/scorers/ranker/trust.h"

namespace linkrec {

// What is learned, and stored, of a ranker.
struct Ranker {
  std::string Encode() const;
  // Nothing if the bytes are malformed.
  static std::optional<Ranker> Decode(std::string_view bytes);

  Network network;
  std::shared_ptr<const LinkClock> clock;  // null if it did not learn from times
  std::shared_ptr<const Trust> trust;      // null for an undirected graph, and in layout 1
};

}  // namespace linkrec
