// What the commands that read edge files share.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "client/cli/command_line.h"
#include "client/files/edge_reader.h"

namespace linkrec {

// The flags for how to read a file, but for those about times.
void DeclareFileFlags(CommandSpec& command, FileOptions& options);

// Calls `visit` for each row, and then tells the user what was skipped.
absl::Status ForEachRow(const std::string& path, const FileOptions& options,
                        absl::FunctionRef<absl::Status(const EdgeRow&)> visit);

}  // namespace linkrec
