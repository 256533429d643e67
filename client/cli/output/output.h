// Prints results on standard output, in the format that the user chose.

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

// A list, an object or a number that must keep all its digits. tsv and json show it as JSON, and a
// table shows the words.
struct Structured {
  std::string json;
  std::string words;
};

std::string JsonOf(const std::string& text);

// A table shows the texts with commas between them.
Structured ListOf(const std::vector<std::string>& texts);

// The first alternative is a value that does not exist. Text has no tab or line end.
using Cell = std::variant<std::monostate, std::string, Structured, bool, int64_t, uint64_t, double>;

template <typename T>
Cell CellIf(bool exists, T value) {
  return exists ? Cell(std::move(value)) : Cell();
}

inline Cell CellUnlessEmpty(const std::string& text) { return CellIf(!text.empty(), text); }

// Prints rows under a header, or in JSON an array of objects. It prints as it goes, so there can be
// any number of rows. Nothing is printed before the first row or Finish.
class RowWriter {
 public:
  // A table shows fractions with that many `decimals`, or by default with 6 significant digits.
  RowWriter(Format format, std::vector<std::string> columns, int decimals = 0);

  Format format() const { return format_; }

  void Add(std::span<const Cell> cells);
  void Add(std::initializer_list<Cell> cells) { Add(std::span(cells)); }

  // Both hand all rows so far to the output, and fail if anything could not be written. More rows
  // may follow the first.
  absl::Status Flush();
  absl::Status Finish();

 private:
  void AddToTable(std::span<const Cell> cells);
  void PrintWaitingRows();

  Format format_;
  std::vector<std::string> columns_;
  int decimals_;
  size_t row_count_ = 0;

  // A table is aligned a screenful of rows at a time.
  std::vector<std::vector<std::string>> waiting_;
  std::vector<size_t> widths_;
  std::vector<bool> numeric_;
};

// A record holds one thing's properties. It is a line each in a table, one row in tsv, and an
// object in JSON.
using Record = std::vector<std::pair<std::string, Cell>>;
absl::Status PrintRecord(Format format, const Record& record);
std::string JsonOf(const Record& record);

// Returns the records as one JSON array, for tsv and json alone.
Structured ArrayOf(const std::vector<Record>& records);

// Prints a row for each record. All have the keys of `columns`, whose cells do not matter.
absl::Status PrintRecords(Format format, const Record& columns, const std::vector<Record>& records,
                          int decimals = 0);

// Prints lines of text for people, made printable.
absl::Status PrintLines(const std::vector<std::string>& lines);

// Prints a remark for the user on standard error.
void Note(std::string_view text);

}  // namespace linkrec
