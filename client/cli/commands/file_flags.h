// What the commands that read files share.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "client/cli/command_line.h"
#include "client/cli/commands/held_rows.h"
#include "client/files/edge_reader.h"

namespace linkrec {

// Declares the flags for reading any table. Those for pairs and for ids include them.
void DeclareTableFlags(CommandSpec& command, FileOptions& options);

// Declares the flags for reading a file of pairs, except those about times.
void DeclareFileFlags(CommandSpec& command, FileOptions& options);

void DeclareTimeFlags(CommandSpec& command, FileOptions& options);

// Declares the flags for reading a list of ids, and sets `options` to expect such a list.
void DeclareIdFileFlags(CommandSpec& command, FileOptions& options);

// Declares --where and --ignore-column. DeclareFileFlags includes them.
void DeclareSelectionFlags(CommandSpec& command, FileOptions& options);

// Fails for flags that are malformed or contradict each other.
absl::Status CheckFileFlags(const FileOptions& options);

// Both read a whole file, and then tell the user how it was read and what was skipped.
absl::Status HoldRows(const std::string& path, const FileOptions& options, HeldRows& rows);
absl::Status ForEachRow(const std::string& path, const FileOptions& options,
                        absl::FunctionRef<absl::Status(const EdgeRow&)> visit);

}  // namespace linkrec
