// How numbers are written in sentences and in tables for people.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fmt/core.h"

namespace linkrec {

// Returns a count with commas between its thousands.
inline std::string Grouped(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", Grouped(count / 1000), count % 1000);
}

// Returns, for example, "1 day" or "1,200 days".
inline std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

inline std::string Percent(double share, int decimals = 1) {
  return fmt::format("{:.{}f}%", 100 * share, decimals);
}

}  // namespace linkrec
