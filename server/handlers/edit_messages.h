// Converts between the API's messages about single edits and the graph's types. Each function that
// adds an edit checks it first, and a failure's message starts with the field's name.

#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/graph/batch.h"
#include "linkrec/v1/attribute_service.pb.h"
#include "linkrec/v1/link_service.pb.h"
#include "linkrec/v1/rule_service.pb.h"

namespace linkrec {

absl::StatusOr<RuleKind> KindOf(std::string_view field, v1::RuleKind kind);

// A link without a time gets `now`.
absl::Status AddMutation(const v1::Mutation& mutation, Time now, Batch& batch);
absl::Status AddEdit(const v1::Rule& rule, bool undo, std::vector<RuleEdit>& edits);
absl::Status AddEdit(const v1::NodeAttributes& message, std::vector<AttributeEdit>& edits);

v1::Mutation MessageOf(const LinkEdit& edit, const NameTable& names);
v1::RuleChange MessageOf(const RuleEdit& edit);

}  // namespace linkrec
