#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace linkrec {

// Says what the rows are for. A query's rows are not stored, so doubts about them are ignored.
enum class RowUse { kLinks, kRules, kQuery };

// What the user said about the files. Whatever is left empty is found out from each file.
struct FileOptions {
  bool LinesAreIds() const { return id_list && exact_ids && !header && source_column.empty(); }

  // A column is given by its name or a number from 1. The time can also be "none".
  std::string source_column;
  std::string target_column;
  std::string time_column;
  std::string time_format;  // ParseTime describes the formats.
  std::string encoding;
  std::string separator;           // It is tab, comma, semicolon, bar or space.
  std::vector<std::string> where;  // Each is COLUMN=VALUE or COLUMN>NUMBER.
  std::vector<std::string> ignored_columns;
  uint64_t skip_lines = 0;
  bool header = false;
  bool no_header = false;
  bool adjacency_list = false;
  bool exact_ids = false;
  bool skip_bad_rows = false;
  bool refuse_empty = false;  // A file of no bytes is an error.
  bool id_list = false;       // A row has one id, which is read as its source.
  RowUse use = RowUse::kLinks;
  // If this is not empty, a row has an id and then a value of the attribute of this name.
  std::string value_name;

  // The reader of a table that holds neither pairs nor ids sets these two. Such a table starts with
  // a header. With one of `own_headers`, linkrec has written it, and its cells are exact.
  std::function<bool(const std::vector<std::string>&)> is_header;
  std::vector<std::vector<std::string>> own_headers;
};

}  // namespace linkrec
