// The names that headers give their columns in SQL dumps, Gephi, Neo4j and the like.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/files/file_options.h"
#include "client/files/row_splitter.h"

namespace linkrec {

// Counted from 0.
struct Columns {
  // Such as `source "fan", target "star", no time`; by numbers where `names` is empty.
  std::string Describe(const Cells& names) const;

  size_t source = 0;
  size_t target = 1;
  std::optional<size_t> time;
};

// Whether the row has the columns that the options name, or else a usual pair of names.
bool IsHeader(const Cells& row, const FileOptions& options);

// Whether a cell is a word that headers have and ids hardly ever are, such as "weight".
bool IsHeaderWord(const std::string& cell);

// Whether the options give any column by name, which takes a header.
bool NamesAColumn(const FileOptions& options);

// Each role's column by the options, or else by its usual names. Fails naming the flag to give.
absl::StatusOr<Columns> ColumnsOfHeader(const Cells& header, const FileOptions& options);

// The same for rows of that width without a header; the time only if the options give it.
absl::StatusOr<Columns> ColumnsByNumber(size_t width, const FileOptions& options, Columns usual);

}  // namespace linkrec
