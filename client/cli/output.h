// Results, on standard output, in the format that the user chose.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"

namespace linkrec {

enum class Format { kTable, kTsv, kJson };

// The first alternative is a value that does not exist. Text has no tab or line end.
using Cell = std::variant<std::monostate, std::string_view, bool, int64_t, uint64_t, double>;

template <typename T>
Cell CellIf(bool exists, T value) {
  return exists ? Cell(value) : Cell();
}

// Rows under a header; in JSON an array of objects. Streams, so it can be of any length. Prints
// nothing before the first row or Finish.
class RowWriter {
 public:
  RowWriter(Format format, std::vector<std::string> columns);

  void Add(std::span<const Cell> cells);
  void Add(std::initializer_list<Cell> cells) { Add(std::span(cells)); }

  // Fails if anything could not be written.
  absl::Status Finish();

 private:
  void AddToTable(std::span<const Cell> cells);
  void PrintWaitingRows();

  Format format_;
  std::vector<std::string> columns_;
  size_t row_count_ = 0;

  // A table is aligned a screenful of rows at a time.
  std::vector<std::vector<std::string>> waiting_;
  std::vector<size_t> widths_;
  std::vector<bool> numeric_;
};

// One thing's properties: a line each in a table, one row in tsv, an object in JSON.
using Record = std::vector<std::pair<std::string, Cell>>;
absl::Status PrintRecord(Format format, const Record& record);

// A remark for the user, on standard error.
void Note(std::string_view text);

}  // namespace linkrec
