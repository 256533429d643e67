#pragma once

#include <cstdint>
#include <string>

namespace linkrec {

// What the user said about edge files. Whatever is left empty is found out from each file.
struct FileOptions {
  // Each is a header name or a number from 1. The time can also be "none".
  std::string source_column;
  std::string target_column;
  std::string time_column;
  std::string time_format;  // see ParseTime
  std::string encoding;
  std::string separator;  // "tab", "comma", "semicolon", "bar" or "space"
  uint64_t skip_lines = 0;
  bool header = false;
  bool no_header = false;
  bool adjacency_list = false;
  bool exact_ids = false;
  bool skip_bad_rows = false;
};

}  // namespace linkrec
