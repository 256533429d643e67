#pragma once

#include <string>
#include <vector>

namespace linkrec {

using Cells = std::vector<std::string>;

// These bound the memory that one row can take, whatever a small gzip file unpacks to.
inline constexpr size_t kMaxRowBytes = 4 << 20;
inline constexpr size_t kMaxColumns = 2000;
inline constexpr char kRowTooLong[] = "is longer than the 4 MiB that a row can have";
inline constexpr char kRowTooWide[] = "has more than the 2000 columns that a file can have";

// Returns the text without the blanks around it, which include no-break spaces.
std::string_view Trimmed(std::string_view text);

// Cuts rows into cells, which are trimmed and may be in double quotes.
struct RowSplitter {
  // Returns false if the text ends inside quotes, so that the row goes on in the next line. A row
  // that has too many columns gets kMaxColumns + 1 cells.
  bool Split(std::string_view text, Cells& cells) const;

  char separator = ',';  // A space stands for any run of spaces and tabs.
  bool literal = false;  // If true, every byte between separators belongs to the cell.
};

// Returns the number of cells up to the last one that is not empty.
size_t FilledWidth(const Cells& cells);

}  // namespace linkrec
