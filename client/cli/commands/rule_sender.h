#pragma once

#include "client/cli/command_line.h"
#include "client/cli/commands/rule_source.h"

namespace linkrec {

// Sets or undoes the rules in writes of 10,000, and prints the result with its notes.
absl::Status SendRules(const Session& session, RuleSource rules, bool undo);

}  // namespace linkrec
