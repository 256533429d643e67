#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/files/columns.h"
#include "client/files/line_reader.h"
#include "client/files/row_splitter.h"

namespace linkrec {

// The ids are valid, and may be equal.
struct EdgeRow {
  std::string_view source;
  std::string_view target;
  std::optional<int64_t> time;
};

// Reads a list of links, one a row. docs/cli.md describes the format. Every failure names the file
// and the line.
class EdgeReader {
 public:
  static absl::StatusOr<EdgeReader> Open(const std::string& path, ColumnFlags flags);

  // The next row, valid until the next call; nothing at the end.
  absl::StatusOr<std::optional<EdgeRow>> Next();

 private:
  EdgeReader(LineReader lines, ColumnFlags flags)
      : lines_(std::move(lines)), flags_(std::move(flags)) {}

  absl::StatusOr<EdgeRow> RowOfCells() const;

  LineReader lines_;
  ColumnFlags flags_;
  // Both are set by the first row.
  std::optional<RowSplitter> splitter_;
  std::optional<Columns> columns_;
  size_t width_ = 0;
  std::vector<std::string> cells_;
};

}  // namespace linkrec
