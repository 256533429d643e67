#pragma once

#include <set>

#include "client/files/row_source.h"

namespace linkrec {

using Sample = std::deque<Row>;

// Says what each column of a file is for. Columns are counted from 0.
struct Columns {
  // Decides by the options, else by the names, else by the first rows. Where a guess could be wrong
  // it returns a question about the first line, which names the flags that answer it.
  std::string Choose(RowSource& rows, const Sample& sample, const FileOptions& options);

  // Applies the flags that name columns, or returns what is wrong with one.
  std::string ByFlags(RowSource& rows, const FileOptions& options);

  // Returns true if each column that --where names meets one of its conditions in this row.
  bool Selects(const Row& row) const;
  bool IsUsed(size_t column) const;

  struct Condition {
    size_t column;
    bool greater;
    std::string value;
  };

  size_t width = 0;
  size_t source = 0;
  size_t target = 1;  // In a list of ids it is the source again.
  std::optional<size_t> time;
  std::optional<size_t> direction;  // This is Gephi's column "Type".
  std::vector<Condition> conditions;
  std::set<size_t> ignored;  // The user gave these with --ignore-column.

 private:
  std::string ByPlace(const Sample& sample, const FileOptions& options);
  std::string ByName(const Cells& names, const FileOptions& options);
};

}  // namespace linkrec
