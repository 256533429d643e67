#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace linkrec {

// Reads Unix seconds, or an ISO 8601 date with an optional time of day and offset (UTC without
// one). Nothing if the text is neither, or lies outside the years 1 to 9999.
std::optional<int64_t> ParseTime(const std::string& text);

}  // namespace linkrec
