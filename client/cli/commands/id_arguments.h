#pragma once

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_flags.h"

namespace linkrec {

// The ids that a command is given, either as words or in a file.
struct IdArguments {
  void Declare(CommandSpec& command, const std::string& name = "NODE") {
    command.Words(name, words, "The ids")
        .Text("--from-file FILE", file, "Read them from a file, one a line; - is stdin");
    DeclareIdFileFlags(command, options);
    DeclareSelectionFlags(command, options);
  }

  absl::StatusOr<HeldRows> Ids() const {
    if (words.empty() == file.empty())
      return absl::InvalidArgumentError("give either ids or --from-file");
    HeldRows ids;
    if (!file.empty()) LINKREC_RETURN_IF_ERROR(HoldRows(file, options, ids));
    LINKREC_RETURN_IF_ERROR(CheckIds(words));
    for (const std::string& id : words) LINKREC_RETURN_IF_ERROR(ids.Add({id}));
    return ids;
  }

  absl::StatusOr<HeldRows> Pairs() const {
    if (words.size() != (file.empty() ? 2 : 0))
      return absl::InvalidArgumentError("give either two ids or --from-file");
    LINKREC_RETURN_IF_ERROR(CheckIds(words));
    HeldRows rows;
    LINKREC_RETURN_IF_ERROR(file.empty() ? rows.Add({words[0], words[1]})
                                         : HoldRows(file, options, rows));
    return rows;
  }

  std::vector<std::string> words;
  std::string file;
  FileOptions options{.use = RowUse::kRules};
};

}  // namespace linkrec
