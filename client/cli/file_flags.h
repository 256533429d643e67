// What the commands that read files share.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "client/cli/command_line.h"
#include "client/cli/held_rows.h"
#include "client/files/edge_reader.h"

namespace linkrec {

// The flags for how to read a file, but for those about times.
void DeclareFileFlags(CommandSpec& command, FileOptions& options);

// Those for files with an id a line.
void DeclareIdFileFlags(CommandSpec& command, FileOptions& options);

// These tell the user how the file was read, and what was skipped. An id of a list is the source
// of its row.
absl::Status HoldIds(const std::string& path, const FileOptions& options, HeldRows& rows);
absl::Status HoldPairs(const std::string& path, const FileOptions& options, HeldRows& rows);
absl::Status ForEachRow(const std::string& path, const FileOptions& options,
                        absl::FunctionRef<absl::Status(const EdgeRow&)> visit);

}  // namespace linkrec
