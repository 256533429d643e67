#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/files/file_options.h"

namespace linkrec {

// Visits an id a line, and skips empty lines. Unless `exact_ids` is set, it reads the file as one
// column of CSV: ids are trimmed and may be in quotes, a first line such as "user_id" is a header,
// and a file that has more columns is refused. Returns the header, if there is one. A failure of
// `visit` gets the file and line.
absl::StatusOr<std::string> ReadIds(const std::string& path, const FileOptions& options,
                                    absl::FunctionRef<absl::Status(std::string_view)> visit);

}  // namespace linkrec
