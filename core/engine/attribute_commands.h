// The commands about attributes: how they are made, and what each does to a graph. Each function
// that applies one fails before it has changed anything.

#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/engine/command.h"
#include "core/graph/graph.h"

namespace linkrec {

// What is not given stays as it is.
struct AttributeDefinition {
  std::string name;
  std::optional<AttributeKind> kind;
  std::optional<bool> filter_only;
  std::optional<bool> is_public;
};

Command EditAttributesCommand(std::string_view graph, const std::vector<AttributeEdit>& edits);
Command DefineAttributeCommand(std::string_view graph, const AttributeDefinition& definition);
Command DropAttributeCommand(std::string_view graph, std::string_view name,
                             bool with_rules = false);
Command SetPolicyCommand(std::string_view graph, std::span<const Condition> conditions);

// Fails if the action is malformed, or does not fit the graph's attributes.
absl::StatusOr<std::vector<AttributeEdit>> CheckedEditsOf(const internal::EditAttributes& action,
                                                          const Attributes& attributes);

// A new attribute counts as added, and the nodes that had a dropped one as removed.
absl::StatusOr<EditCounts> Perform(const internal::DefineAttribute& action, Attributes& attributes);
absl::StatusOr<EditCounts> Perform(const internal::DropAttribute& action, Attributes& attributes);
absl::StatusOr<EditCounts> Perform(const internal::SetPolicy& action, Attributes& attributes);

}  // namespace linkrec
