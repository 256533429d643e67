#include "client/files/columns.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "client/files/times.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

using Row = std::vector<std::string>;

// 1973. A smaller number in an unnamed column may just as well be a weight.
constexpr int64_t kFirstObviousTime = 100'000'000;

std::optional<size_t> Named(const Row& row, const std::string& name) {
  const auto found = std::ranges::find_if(
      row, [&](const std::string& cell) { return absl::EqualsIgnoreCase(cell, name); });
  if (found == row.end()) return std::nullopt;
  return found - row.begin();
}

bool IsObviousTime(const std::string& cell) {
  if (int64_t number = 0; absl::SimpleAtoi(cell, &number)) return number >= kFirstObviousTime;
  return cell.empty() || ParseTime(cell);
}

bool IsName(const std::string& flag) {
  size_t number = 0;
  return !flag.empty() && flag != "none" && !absl::SimpleAtoi(flag, &number);
}

// The column for `role`, which is also its usual header and the start of its flag's name.
absl::StatusOr<size_t> Choose(const Row& row, bool has_header, const std::string& role,
                              const std::string& flag, size_t usual) {
  std::optional<size_t> column = usual;
  if (size_t number = 0; absl::SimpleAtoi(flag, &number)) {
    column = number - 1;
  } else if (has_header) {
    column = Named(row, flag.empty() ? role : flag);
  }
  if (column && *column < row.size()) return *column;
  return absl::InvalidArgumentError(
      flag.empty()
          ? fmt::format("has no {0} column; separate the columns by tabs, commas or spaces, and "
                        "name this one with --{0}-column if need be",
                        role)
          : fmt::format("has no column {} for --{}-column", Quoted(flag), role));
}

}  // namespace

absl::StatusOr<Columns> FindColumns(const Row& first_row, const ColumnFlags& flags) {
  const bool header = IsName(flags.source) || IsName(flags.target) || IsName(flags.time) ||
                      (Named(first_row, "source") && Named(first_row, "target"));
  Columns columns{.has_header = header};
  LINKREC_ASSIGN_OR_RETURN(columns.source, Choose(first_row, header, "source", flags.source, 0));
  LINKREC_ASSIGN_OR_RETURN(columns.target, Choose(first_row, header, "target", flags.target, 1));
  if (columns.source == columns.target) {
    return absl::InvalidArgumentError("--source-column and --target-column are the same column");
  }
  if (flags.time == "none") return columns;
  if (!flags.time.empty()) {
    LINKREC_ASSIGN_OR_RETURN(columns.time, Choose(first_row, header, "time", flags.time, 2));
  } else if (header) {
    columns.time = Named(first_row, "time");
  } else if (first_row.size() > 2) {
    if (first_row.size() > 3 || std::max(columns.source, columns.target) > 1 ||
        !IsObviousTime(first_row[2])) {
      return absl::InvalidArgumentError(
          "has more than two columns and no header; give --time-column a number, or \"none\"");
    }
    columns.time = 2;
  }
  return columns;
}

}  // namespace linkrec
