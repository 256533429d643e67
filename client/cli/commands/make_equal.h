// What the commands that make a graph equal to the application's data share.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/command_line.h"
#include "client/files/file_options.h"

namespace linkrec {

// Calls MakeEqual with the messages of `fill`, the first of which has the settings. A dry run
// prints a row for each change and notes the counts. Any other prints the result of the write.
absl::Status MakeEqualAndPrint(const Session& session, bool dry_run,
                               Client::Filler<v1::MakeEqualRequest> fill);

// The flags with which a command that loads a file also removes what the file lacks.
struct SyncFlags {
  // `what` is the part of the graph that becomes equal to the file, such as "the links".
  void Declare(CommandSpec& command, const std::string& what);

  // Fails for flags that contradict each other or lack --sync. With --sync, it also makes sure that
  // reading with `options` loses no rows by accident, since what they hold would be removed.
  absl::Status Prepare(FileOptions& options) const;

  // Returns the settings that the flags stand for. The caller adds the scope.
  v1::MakeEqualRequest::Settings Settings(const Session& session) const;

  bool sync = false;
  bool dry_run = false;
  bool force = false;
  std::optional<int64_t> as_of;
  std::optional<uint64_t> as_of_revision;
};

}  // namespace linkrec
