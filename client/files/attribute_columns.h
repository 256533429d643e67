#pragma once

#include "client/files/columns.h"

namespace linkrec {

// Says what the columns of a file of attributes are for. `source` has the ids, and every row must
// reach as far as `target`.
struct AttributeColumns : Columns {
  // Returns true if the cells can be the header of such a file. `id_flag` is what --column gives.
  static bool IsHeader(const Cells& cells, const std::string& id_flag);

  // Decides by the options, else by the names. Otherwise it returns a question about the header.
  std::string Find(RowSource& rows, const Sample& sample, const FileOptions& options);

  // A users table has none of these.
  std::optional<size_t> name;
  std::optional<size_t> value;
  std::optional<size_t> kind;
};

}  // namespace linkrec
