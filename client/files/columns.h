#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace linkrec {

// What the user said about the columns: each is a header name, a number from 1, or empty for a
// guess. The time can also be "none".
struct ColumnFlags {
  std::string source;
  std::string target;
  std::string time;
};

// Counted from 0.
struct Columns {
  bool has_header = false;
  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> time;
};

// Decides from a file's first row. Fails, naming the flag that settles it, where a guess could be
// wrong.
absl::StatusOr<Columns> FindColumns(const std::vector<std::string>& first_row,
                                    const ColumnFlags& flags);

}  // namespace linkrec
