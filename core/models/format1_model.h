// Reads a model that was stored in format 1.
//
// That is ORFP's bytes and then the ranker's or none, each with its length in front. Numbers are
// varints, and matrices are little-endian floats, column by column.
//
// ORFP has: 1; 1 if undirected; r, m and n; the floats γ, σ, b, λ, β and the 0-links' weight; the
// centres (r×m), A (m×m) and the positions (r×n); and for each node number its degree and 4 bytes
// of hash. The degree of a deleted node is 2^32 - 1.
//
// The ranker has: 1, or 2 if it has trust; the means and scales of 64 features; the network's six
// matrices; the clock's links and its number of quantiles; the quantiles, 8 bytes each; and with
// trust a byte for each node number, with their count in front.

#pragma once

#include <optional>
#include <string_view>

#include "core/scorers/orfp/model.h"
#include "core/scorers/ranker/trust.h"
#include "linkrec/internal/model.pb.h"

namespace linkrec {

struct Format1Model {
  // Returns nothing if the bytes are malformed.
  static std::optional<Format1Model> Decode(std::string_view bytes);

  orfp::Parameters orfp;
  std::optional<internal::ModelHead::Ranker> ranker;
  Trust trust;  // This has no codes unless the ranker has trust.
};

}  // namespace linkrec
