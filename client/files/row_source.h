// Every format is read as a table. What its columns mean is decided afterwards, in one place.

#pragma once

#include "client/files/file_options.h"
#include "client/files/row_splitter.h"
#include "client/files/text_file.h"

namespace linkrec {

struct Row {
  // A cell that the row lacks is empty.
  std::string_view operator[](size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }

  size_t line = 0;
  Cells cells;
  std::vector<size_t> not_ids;  // In JSON, these cells are neither text nor a whole number.
  std::vector<size_t> keys;     // In JSON, the object has these columns.
  std::string fault;  // If it is not empty, the row is bad for this cause, but reading can go on.
};

class RowSource {
 public:
  virtual ~RowSource() = default;

  // Returns false at the end. After a failure nothing more can be read.
  virtual absl::StatusOr<bool> Next(Row& row) = 0;

  std::string format;
  Cells names;            // This is empty if there is no header.
  size_t names_line = 0;  // This is 0 if the format fixes the names, with source and target first.
  std::optional<bool> undirected;  // This is set only if the file says so itself.
  bool literal = false;  // Cells are taken exactly as they are, as in linkrec's own export.
  bool keyed = false;    // Rows bring their own keys, so `names` can grow.
  size_t skipped_comments = 0;
};

using OpenedRows = absl::StatusOr<std::unique_ptr<RowSource>>;

// `first` holds the file's next lines, from Peek. The file must outlive the source. All but
// OpenTable return null for a file of another format.
OpenedRows OpenTable(TextFile& file, const Lines& first, const FileOptions& options);
OpenedRows OpenAdjacencyList(TextFile& file, const FileOptions& options);
OpenedRows OpenAlignedRows(TextFile& file, const Lines& first, const FileOptions& options);
OpenedRows OpenMatrixMarket(TextFile& file, const Lines& first);
OpenedRows OpenKeyedRows(TextFile& file, const Lines& first);

// Returns the first characters in lower case, without comments and blanks.
std::string StartOfText(const Lines& first);

// Fails, with the format's name and what to do, for a file that would be misread as a table.
absl::Status RefuseForeign(const TextFile& file, std::string_view start_of_text);

}  // namespace linkrec
