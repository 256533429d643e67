// Cells that hold many values.

#pragma once

#include "client/files/row_splitter.h"

namespace linkrec {

// Returns true if the text stands in square brackets or in braces.
bool IsBracketed(std::string_view text);

// Both add the items of a list, without the empty and the null ones, or return false and add
// nothing if it is malformed. This one reads a JSON array that holds no arrays or objects.
bool AddJsonItems(std::string_view text, Cells& items);

// This reads PostgreSQL's {a,"b c"}, Python's ['a', 'b c'] or JSON. Without brackets, it cuts the
// text at commas, semicolons and bars.
bool AddListItems(std::string_view text, Cells& items);

}  // namespace linkrec
