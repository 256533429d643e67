#include "core/engine/attribute_commands.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

// These are in the order of AttributeKind.
constexpr std::array kKinds = {internal::ATTRIBUTE_KIND_TEXT, internal::ATTRIBUTE_KIND_NUMBER,
                               internal::ATTRIBUTE_KIND_TIME};

internal::AttributeKind InCommand(AttributeKind kind) { return kKinds[static_cast<size_t>(kind)]; }

std::optional<AttributeKind> KindOf(internal::AttributeKind kind) {
  const auto* found = std::ranges::find(kKinds, kind);
  if (found == kKinds.end()) return std::nullopt;
  return static_cast<AttributeKind>(found - kKinds.begin());
}

absl::Status Malformed() { return Error(Reason::kInvalidField, "an attribute is malformed"); }

absl::Status CheckRoomFor(std::string_view field, std::string_view name, size_t count) {
  if (count <= kMaxAttributes) return absl::OkStatus();
  return Error(Reason::kLimitExceeded, "{}: {} is a new attribute, and a graph has at most {}",
               field, Quoted(name), kMaxAttributes);
}

absl::StatusOr<AttributeValues> ValuesOf(const internal::EditAttributes::Values& message) {
  const std::optional<AttributeKind> kind = KindOf(message.kind());
  if (!kind || AttributeNameFault(message.attribute()) != nullptr ||
      std::ranges::any_of(message.texts(), IdFault) || !std::isfinite(message.number()) ||
      (*kind == AttributeKind::kText ? message.has_number() : !message.texts().empty()))
    return Malformed();
  return AttributeValues{message.attribute(),
                         *kind,
                         {message.texts().begin(), message.texts().end()},
                         message.has_number() ? std::optional(message.number()) : std::nullopt};
}

}  // namespace

Command EditAttributesCommand(std::string_view graph, const std::vector<AttributeEdit>& edits) {
  Command command = Command::For(graph);
  internal::EditAttributes& action = *command.message.mutable_edit_attributes();
  for (const AttributeEdit& edit : edits) {
    internal::EditAttributes::Node& node = *action.add_nodes();
    node.set_name(edit.node);
    for (const AttributeValues& values : edit.attributes) {
      internal::EditAttributes::Values& message = *node.add_attributes();
      message.set_attribute(values.attribute);
      message.set_kind(InCommand(values.kind));
      message.mutable_texts()->Add(values.texts.begin(), values.texts.end());
      if (values.number) message.set_number(*values.number);
    }
  }
  return command;
}

Command DefineAttributeCommand(std::string_view graph, const AttributeDefinition& definition) {
  Command command = Command::For(graph);
  internal::DefineAttribute& action = *command.message.mutable_define_attribute();
  action.set_name(definition.name);
  if (definition.kind) action.set_kind(InCommand(*definition.kind));
  if (definition.filter_only) action.set_filter_only(*definition.filter_only);
  if (definition.is_public) action.set_is_public(*definition.is_public);
  return command;
}

Command DropAttributeCommand(std::string_view graph, std::string_view name, bool with_rules) {
  Command command = Command::For(graph);
  command.message.mutable_drop_attribute()->mutable_name()->assign(name);
  command.message.mutable_drop_attribute()->set_with_rules(with_rules);
  return command;
}

Command SetPolicyCommand(std::string_view graph, std::span<const Condition> conditions) {
  Command command = Command::For(graph);
  command.message.mutable_set_policy()->set_conditions(EncodeConditions(conditions));
  return command;
}

absl::StatusOr<std::vector<AttributeEdit>> CheckedEditsOf(const internal::EditAttributes& action,
                                                          const Attributes& attributes) {
  std::map<std::string, AttributeKind> kinds;
  for (const Attribute* attribute : attributes.All()) kinds[attribute->name] = attribute->kind;
  std::vector<AttributeEdit> edits;
  edits.reserve(action.nodes_size());
  for (const internal::EditAttributes::Node& node : action.nodes()) {
    if (IdFault(node.name()) != nullptr) return Malformed();
    const std::string field = fmt::format("nodes[{}].attributes", edits.size());
    AttributeEdit& edit = edits.emplace_back(AttributeEdit{node.name()});
    for (const internal::EditAttributes::Values& message : node.attributes()) {
      LINKREC_ASSIGN_OR_RETURN(edit.attributes.emplace_back(), ValuesOf(message));
      const AttributeValues& values = edit.attributes.back();
      if (values.empty()) continue;
      const AttributeKind kind = kinds.try_emplace(values.attribute, values.kind).first->second;
      LINKREC_RETURN_IF_ERROR(CheckRoomFor(field, values.attribute, kinds.size()));
      LINKREC_RETURN_IF_ERROR(CheckKind(field, values.attribute, kind, values.kind));
    }
  }
  return edits;
}

absl::StatusOr<EditCounts> Perform(const internal::DefineAttribute& action,
                                   Attributes& attributes) {
  if (AttributeNameFault(action.name()) != nullptr) return Malformed();
  const Attribute* old = attributes.Find(action.name());
  const bool is_new = old == nullptr;
  const AttributeKind kind =
      KindOf(action.kind()).value_or(is_new ? AttributeKind::kText : old->kind);
  LINKREC_RETURN_IF_ERROR(is_new ? CheckRoomFor("name", action.name(), attributes.size() + 1)
                                 : CheckKind("kind", action.name(), old->kind, kind));
  if (kind != AttributeKind::kText &&
      (action.is_public() || (action.has_filter_only() && !action.filter_only()))) {
    return Error(Reason::kAttributeMismatch,
                 "{}: numbers and times only filter, so only text can be public or learned from",
                 action.is_public() ? "is_public" : "filter_only");
  }
  Attribute& attribute = attributes.Define(action.name(), kind);
  if (action.has_filter_only()) attribute.filter_only = action.filter_only();
  if (action.has_is_public()) attribute.is_public = action.is_public();
  return is_new ? EditCounts{.added = 1} : EditCounts{.unchanged = 1};
}

absl::StatusOr<EditCounts> Perform(const internal::DropAttribute& action, Attributes& attributes) {
  LINKREC_ASSIGN_OR_RETURN(const Attribute* attribute, attributes.Require("name", action.name()));
  if (std::ranges::count(attributes.policy(), action.name(), &Condition::attribute) > 0) {
    return Error(Reason::kAttributeMismatch, "name: the graph's policy uses {}; change that first",
                 Quoted(action.name()));
  }
  if (attribute->blocked.node_count() > 0 && !action.with_rules()) {
    return Error(Reason::kAttributeMismatch,
                 "with_rules: {} user(s) have blocked values of {}; to drop those rules too, set "
                 "this, or give --with-rules",
                 attribute->blocked.node_count(), Quoted(action.name()));
  }
  const EditCounts counts{.removed = attribute->node_count()};
  attributes.Drop(action.name());
  return counts;
}

absl::StatusOr<EditCounts> Perform(const internal::SetPolicy& action, Attributes& attributes) {
  std::optional<std::vector<Condition>> conditions = DecodeConditions(action.conditions());
  if (!conditions) return Malformed();
  LINKREC_RETURN_IF_ERROR(attributes.Check("conditions", *conditions));
  attributes.SetPolicy(*std::move(conditions));
  return EditCounts{};
}

}  // namespace linkrec
