// Opaque tokens that carry a position from one page of a listing to the next.

#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"

namespace linkrec {

// `listing` names what is being paged through within the graph.
std::string MakePageToken(GraphKey graph, std::string_view listing, std::string_view position);

// The position; empty for an empty token. Fails for a damaged token or another listing's.
absl::StatusOr<std::string> ReadPageToken(GraphKey graph, std::string_view listing,
                                          const std::string& token);

}  // namespace linkrec
