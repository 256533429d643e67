#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkrec {

// Cuts the lines of one file into cells.
class RowSplitter {
 public:
  // The separator is the first of tab, comma and space that `first_row` has.
  explicit RowSplitter(std::string_view first_row);

  // False if the quoting is broken. Between tabs every byte belongs to the cell; otherwise cells
  // are trimmed and may be in double quotes.
  bool Split(std::string_view line, std::vector<std::string>& cells) const;

 private:
  char separator_;
};

}  // namespace linkrec
