#pragma once

#include "client/cli/commands/make_equal.h"
#include "client/cli/commands/rule_source.h"

namespace linkrec {

// Makes the rules within `scope` equal to those of a file, and prints the result. All of `rules`
// must lie within it, and the graph must exist.
absl::Status SyncRules(const Session& session, const SyncFlags& flags, const v1::Scope& scope,
                       RuleSource rules);

}  // namespace linkrec
