// Converts between the API's messages about attributes and the graph's types. What comes from a
// request is checked against the API's limits, and a failure's message starts with the field's
// name.

#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/graph/attributes.h"
#include "linkrec/v1/attributes.pb.h"

namespace linkrec {

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;

absl::Status CheckAttributeName(std::string_view field, std::string_view name);
absl::Status CheckText(std::string_view field, std::string_view text);

// Returns nothing for ATTRIBUTE_KIND_UNSPECIFIED.
absl::StatusOr<std::optional<AttributeKind>> KindOf(v1::AttributeKind kind);
v1::AttributeKind ApiValueOf(AttributeKind kind);

// Both leave it to the caller to check the results against a graph.
absl::StatusOr<std::vector<AttributeValues>> AttributesOf(
    const Repeated<v1::Attribute>& attributes);
absl::StatusOr<std::vector<Condition>> ConditionsOf(std::string_view field,
                                                    const Repeated<v1::Condition>& conditions);

v1::Attribute MessageOf(const AttributeValues& values);
v1::Condition MessageOf(const Condition& condition);

}  // namespace linkrec
