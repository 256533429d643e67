// linkrec's own tables, as far as they can be read back. Their cells are separated by two or more
// spaces, and a dash is an empty cell.

#pragma once

#include <string>

namespace linkrec {

// Returns the text as such a table must show it: as it is, or as a JSON string if it could be
// misread.
std::string AlignedText(const std::string& text);

}  // namespace linkrec
