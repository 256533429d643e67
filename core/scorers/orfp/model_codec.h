// The stored form of a model. Varints: the layout's version (1), 1 if undirected, r, m, n. Floats:
// γ, σ, b, λ, β, the 0-links' weight; then, column by column, the centres (r×m),
// A (m×m) and the positions (r×n). Then for each node its degree, a varint, and 4 bytes of hash.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/scorers/orfp/model.h"

namespace linkrec::orfp {

std::string Encode(const Parameters& parameters);

// Nothing if the bytes are malformed.
std::optional<Parameters> Decode(std::string_view bytes);

}  // namespace linkrec::orfp
