#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkrec {

using Cells = std::vector<std::string>;

// Without the blanks around it, no-break spaces included.
std::string_view Trimmed(std::string_view text);

// Cuts rows into cells, which are trimmed and may be in double quotes.
struct RowSplitter {
  // False if the text ends inside quotes, so that the row goes on in the next line.
  bool Split(std::string_view text, Cells& cells) const;

  char separator = ',';  // a space stands for any run of spaces and tabs
  bool literal = false;  // every byte between separators belongs to the cell
};

// The cells up to the last one that is not empty.
size_t FilledWidth(const Cells& cells);

}  // namespace linkrec
