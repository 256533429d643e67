#pragma once

#include "client/files/column_names.h"
#include "client/files/columns.h"

namespace linkrec {

// Watches a whole file for signs that storing its rows would be a guess. Each question is the end
// of a sentence about a line, and names the flags that answer it. It is empty if there is none.
class Doubts {
 public:
  // Asks if a column that is not read may hold the times, or may say that the row does not count.
  std::string AboutRow(const Row& row, const Cells& names, const Columns& columns,
                       const FileOptions& options);

  // In a file read without a header, a later row may show that the first one is a header after all.
  void CompareWithFirst(const Row& row, const Columns& columns, bool id_list);
  std::string AboutFirstRow(bool id_list) const;
  size_t first_line() const { return first_.line; }

 private:
  struct Unread {
    bool is_watched, is_state, is_negation, is_weight, may_be_time;
    std::optional<std::string> first;
  };

  std::string AboutCell(std::string_view cell, size_t i, const Cells& names, RowUse use);

  std::vector<Unread> unread_;  // There is one for each column.
  Row first_;
  Likeness first_likeness_ = Likeness::kValue;  // It is kValue once the row is known to be data.
  bool has_others_ = false;
};

}  // namespace linkrec
