// What the commands that read files share.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "client/cli/command_line.h"
#include "client/cli/commands/held_rows.h"
#include "client/files/edge_reader.h"

namespace linkrec {

// The flags for how to read a file of pairs, but for those about times.
void DeclareFileFlags(CommandSpec& command, FileOptions& options);

// Those for lists of ids, which it makes the options describe.
void DeclareIdFileFlags(CommandSpec& command, FileOptions& options);

// --where and --ignore-column, which DeclareFileFlags includes.
void DeclareSelectionFlags(CommandSpec& command, FileOptions& options);

// Fails for flags that are malformed or contradict each other.
absl::Status CheckFileFlags(const FileOptions& options);

// Both tell the user how the file was read, and what was skipped.
absl::Status HoldRows(const std::string& path, const FileOptions& options, HeldRows& rows);
absl::Status ForEachRow(const std::string& path, const FileOptions& options,
                        absl::FunctionRef<absl::Status(const EdgeRow&)> visit);

}  // namespace linkrec
