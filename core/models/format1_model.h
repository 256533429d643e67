// Reads a model that was stored in format 1.
//
// That is ORFP's bytes and then the ranker's or none, each with its length in front. Numbers are
// varints, and matrices are little-endian floats, column by column.
//
// ORFP has: 1; 1 if undirected; r, m and n; the floats γ, σ, b, λ, β and the 0-links' weight; the
// centres (r×m), A (m×m) and the positions (r×n); and for each node number its degree and 4 bytes
// of hash. The degree of a deleted node is 2^32 - 1.
//
// The ranker's bytes are skipped, as it needs features that this version does not have.

#pragma once

#include <optional>
#include <string_view>

#include "core/scorers/orfp/model.h"
#include "linkrec/v1/models.pb.h"

namespace linkrec {

// Returns nothing if the bytes are malformed.
std::optional<orfp::Parameters> DecodeFormat1Model(std::string_view bytes);

// Format 1 did not record which of ORFP's settings someone had chosen. This returns those that
// differ from its defaults.
v1::OrfpSettings ChosenInFormat1(v1::OrfpSettings settings);

}  // namespace linkrec
