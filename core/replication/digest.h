#pragma once

#include <string>

#include "core/engine/sequencer.h"

namespace linkrec {

// Returns the SHA-256, in hexadecimal, of the revision, of each graph's nodes, links, times, rules
// and list of models, and of all paged records. It does not depend on how the writes were grouped
// into commits, or on restarts.
absl::StatusOr<std::string> DigestOf(const Contents& contents, const Progress& progress = {});

}  // namespace linkrec
