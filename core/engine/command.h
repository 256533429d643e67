// The writes that a store accepts. proto/linkrec/internal/command.proto has their kinds.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/batch.h"
#include "core/graph/catalog.h"
#include "linkrec/internal/command.pb.h"

namespace linkrec {

struct Command {
  // Makes a command for that graph, with no action yet.
  static Command For(std::string_view graph);

  internal::Command message;
  // The edits of links, if the action has any. They are kept apart so that an import is never
  // copied.
  Batch links;
};

// A list with only the suggestions that its user was shown.
struct ShownList {
  std::string user;
  ServedList list;
};

// These make the commands that need more than a field or two to be set.
Command CreateGraphCommand(std::string_view graph, bool undirected = false);
Command DeleteGraphCommand(std::string_view graph);
// An import says whether its links are `undirected`; see internal::EditLinks.
Command EditLinksCommand(std::string_view graph, Batch links,
                         std::optional<bool> undirected = std::nullopt);
Command EditRulesCommand(std::string_view graph, const std::vector<RuleEdit>& edits);
Command DeleteNodesCommand(std::string_view graph, const std::vector<std::string>& names);
Command FreeIdsCommand(std::string_view graph, const std::vector<std::string>& names);
Command MergeNodesCommand(std::string_view graph, std::string_view old_name,
                          std::string_view new_name);
Command RecordShownCommand(std::string_view graph, GraphKey key, std::span<const ShownList> lists);
Command SetListPolicyCommand(std::string_view graph, const ListPolicy& changes, bool reset = false);
Command StartExperimentCommand(std::string_view graph, GraphKey key, const Experiment& experiment);

// Whether the edits of links travel beside that kind of command.
inline bool HasLinksBeside(const internal::Command& command) {
  return command.has_edit_links() || command.has_edit_together();
}

// Returns zeros for a command that has no request key.
RequestKey RequestKeyOf(const internal::Command& command);

// Returns nothing if an edit has an unknown kind or an invalid id.
std::optional<std::vector<RuleEdit>> RuleEditsOf(const internal::EditRules& action);

}  // namespace linkrec
