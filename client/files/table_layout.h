#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "client/files/header_names.h"
#include "client/files/row_source.h"
#include "client/files/row_splitter.h"

namespace linkrec {

// How to read a file of rows and columns.
struct TableLayout {
  // Whether a line is a comment, and not a link whose source starts with # or %.
  bool IsComment(std::string_view line) const;

  RowSplitter splitter;
  size_t lines_before_data = 0;
  Cells header;  // empty if there is none
  size_t width = 0;
  Columns columns;
  std::optional<size_t> direction_column;  // Gephi's "Type"
  std::optional<bool> undirected;
  std::string description;
};

// Works it out from the file's first lines. Where a guess could be wrong it fails, naming the flag
// that settles the matter.
absl::StatusOr<TableLayout> FindLayout(const TextFile& file, const Lines& first,
                                       const FileOptions& options);

}  // namespace linkrec
