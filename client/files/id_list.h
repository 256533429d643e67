#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/files/file_options.h"

namespace linkrec {

struct IdFile {
  std::vector<std::string> ids;
  std::string header;  // the first line, if it was taken for one
};

// Reads an id a line, and skips empty lines. Unless `exact_ids` is set, it reads the file as one
// column of CSV: ids are trimmed and may be in quotes, a first line such as "user_id" is a header,
// and a file that has more columns is refused.
absl::StatusOr<IdFile> ReadIds(const std::string& path, const FileOptions& options);

}  // namespace linkrec
