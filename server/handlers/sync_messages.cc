#include "server/handlers/sync_messages.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "server/handlers/attribute_messages.h"
#include "server/handlers/edit_messages.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

// A command with more would be too large for a protobuf message.
constexpr size_t kMostBytes = size_t{1} << 30;
// An item is held as an edit, in the command and in its step, and at last in the graph.
constexpr size_t kMemoryPerItem = 500;
constexpr size_t kCopiesOfBytes = 4;
// Reading the free memory takes longer than a small write.
constexpr size_t kFewestBytesChecked = 1 << 20;
// A message of a dry run is sent once it has about this size.
constexpr size_t kReplyBytes = 1 << 20;

absl::Status OutOfScope(std::string_view field) {
  return Error(Reason::kInvalidField, "{}: is not within the scope", field);
}

absl::Status AddScope(const v1::RuleScope& message, std::vector<RuleScope>& scopes) {
  RuleScope scope{.attribute = message.attribute()};
  LINKREC_ASSIGN_OR_RETURN(scope.kind, KindOf("kind", message.kind()));
  if (message.has_reason()) scope.reason = message.reason();
  if (scope.reason && scope.kind != RuleKind::kHidden)
    return Error(Reason::kInvalidField, "reason: only hiding has one");
  if (!scope.attribute.empty() && scope.kind != RuleKind::kBlockedValue)
    return Error(Reason::kInvalidField, "attribute: only a blocked value has one");
  if (!message.reason().empty()) LINKREC_RETURN_IF_ERROR(CheckText("reason", message.reason()));
  if (!scope.attribute.empty())
    LINKREC_RETURN_IF_ERROR(CheckAttributeName("attribute", scope.attribute));
  if (std::ranges::any_of(scopes, [&](const RuleScope& other) { return scope.Overlaps(other); }))
    return Error(Reason::kInvalidField, "kind: an earlier scope has some of the same rules");
  scopes.push_back(std::move(scope));
  return absl::OkStatus();
}

absl::Status AddScope(const v1::AttributeScope& message, std::vector<AttributeDefinition>& scopes) {
  LINKREC_RETURN_IF_ERROR(CheckAttributeName("name", message.name()));
  if (std::ranges::count(scopes, message.name(), &AttributeDefinition::name) > 0)
    return Error(Reason::kInvalidField, "name: {} is given twice", Quoted(message.name()));
  LINKREC_ASSIGN_OR_RETURN(const auto kind, KindOf(message.kind()));
  scopes.push_back({message.name(), kind});
  return absl::OkStatus();
}

// Calls `add` for each of at most `limit` items of a field.
absl::Status AddEach(std::string_view field, const auto& items, size_t limit, auto add) {
  LINKREC_RETURN_IF_ERROR(CheckCount(field, items.size(), limit));
  return TakeEach(field, items, add);
}

std::string NameOf(const v1::RuleScope& scope) {
  if (!scope.attribute().empty()) return fmt::format("blocked values of {}", scope.attribute());
  std::string kind = absl::AsciiStrToLower(v1::RuleKind_Name(scope.kind()));
  kind.erase(0, std::string_view("rule_kind_").size());
  std::ranges::replace(kind, '_', '-');
  return kind + " rules" + (scope.reason().empty() ? "" : " with the reason " + scope.reason());
}

}  // namespace

absl::Status ItemBudget::Spend(size_t items, size_t bytes) {
  items_ += items;
  bytes_ += bytes;
  if (items_ > most_items_ || bytes_ > kMostBytes) {
    return Error(Reason::kLimitExceeded, "the call takes at most {} such items, of {} MiB together",
                 most_items_, kMostBytes >> 20);
  }
  if (items == 0 || bytes_ < kFewestBytesChecked) return absl::OkStatus();
  return CheckMemory("the call so far", kMemoryPerItem * items_ + kCopiesOfBytes * bytes_);
}

absl::Status WantedBuffer::Start(const v1::MakeEqualRequest::Settings& settings) {
  const v1::Scope& message = settings.scope();
  if (message.ByteSizeLong() == 0) return Error(Reason::kInvalidField, "settings.scope: is empty");
  Scope& scope = wanted_.scope;
  scope.links = message.links();
  scope.accounts = message.accounts();
  wanted_.may_suggest_again = settings.may_suggest_again();
  LINKREC_RETURN_IF_ERROR(AddEach("settings.scope.rules", message.rules(), kMaxRuleScopes,
                                  [&](const auto& one) { return AddScope(one, scope.rules); }));
  return AddEach("settings.scope.attributes", message.attributes(), kMaxAttributes,
                 [&](const auto& one) { return AddScope(one, scope.attributes); });
}

absl::Status WantedBuffer::AddRule(const v1::Rule& rule) {
  LINKREC_RETURN_IF_ERROR(AddEdit(rule, /*undo=*/false, wanted_.rules));
  const auto has_it = [&](const RuleScope& scope) { return scope.Has(wanted_.rules.back()); };
  return std::ranges::any_of(wanted_.scope.rules, has_it) ? absl::OkStatus() : OutOfScope("kind");
}

absl::Status WantedBuffer::AddAttributes(const v1::NodeAttributes& node) {
  LINKREC_RETURN_IF_ERROR(AddEdit(node, wanted_.attributes));
  for (const v1::Attribute& given : node.attributes()) {
    if (std::ranges::count(wanted_.scope.attributes, given.name(), &AttributeDefinition::name) == 0)
      return OutOfScope(fmt::format("attributes: {}", Quoted(given.name())));
  }
  return absl::OkStatus();
}

absl::Status WantedBuffer::Add(const v1::MakeEqualRequest& message) {
  if (!message.links().empty()) {
    if (!wanted_.scope.links) return OutOfScope("links");
    LINKREC_RETURN_IF_ERROR(links_.Add(message.links()));
  }
  if (!message.accounts().empty() && !wanted_.scope.accounts) return OutOfScope("accounts");
  size_t items = message.rules_size() + message.accounts_size();
  for (const v1::NodeAttributes& node : message.attributes())
    items += std::max(node.attributes_size(), 1);
  if (items == 0) return absl::OkStatus();
  LINKREC_RETURN_IF_ERROR(budget_.Spend(items, message.ByteSizeLong()));
  LINKREC_RETURN_IF_ERROR(CheckIds("accounts", message.accounts(), kMaxBatchSize));
  for (const std::string& id : message.accounts()) wanted_.accounts.Intern(id);
  LINKREC_RETURN_IF_ERROR(AddEach("rules", message.rules(), kMaxBatchSize,
                                  [&](const auto& rule) { return AddRule(rule); }));
  return AddEach("attributes", message.attributes(), kMaxBatchSize,
                 [&](const auto& node) { return AddAttributes(node); });
}

Wanted WantedBuffer::Take() {
  wanted_.links = links_.Take();
  return std::move(wanted_);
}

absl::Status AddChange(const v1::Change& change, Time now, JointCommand& command) {
  std::vector<RuleEdit> rules;
  std::vector<AttributeEdit> attributes;
  switch (change.action_case()) {
    case v1::Change::kLink:
      return AddMutation(change.link(), now, command.links());
    case v1::Change::kRule:
      LINKREC_RETURN_IF_ERROR(AddEdit(change.rule().rule(), change.rule().undo(), rules));
      command.Add(rules);
      return absl::OkStatus();
    case v1::Change::kAttributes:
      LINKREC_RETURN_IF_ERROR(AddEdit(change.attributes(), attributes));
      command.Add(attributes);
      return absl::OkStatus();
    case v1::Change::kDeleteNode:
      command.Delete({change.delete_node()});
      return CheckId("delete_node", change.delete_node());
    case v1::Change::kFreeId:
      command.Free({change.free_id()});
      return CheckId("free_id", change.free_id());
    case v1::Change::kNewAccount:
      command.RequireLive(change.new_account());
      return CheckId("new_account", change.new_account());
    case v1::Change::ACTION_NOT_SET:
      break;
  }
  return Error(Reason::kInvalidField, "action: is missing");
}

absl::Status SetStep(const v1::SourceStep& step, JointCommand& command) {
  const v1::Source& source = step.source();
  if (!CheckGraphName(source.name()).ok()) {
    return Error(Reason::kInvalidField,
                 "step.source.name: {} is not 1 to 64 of the characters A-Z a-z 0-9 _ . -",
                 Quoted(source.name()));
  }
  LINKREC_RETURN_IF_ERROR(
      CheckAtMost("step.source.position's length", source.position().size(), kMaxPositionBytes));
  LINKREC_RETURN_IF_ERROR(CheckTime("step.source.time", source.time()));
  internal::EditTogether::Source& message = *command.action().mutable_source();
  message.set_name(source.name());
  message.set_previous_position(step.previous_position());
  message.set_position(source.position());
  message.set_time(source.time());
  message.set_interval_seconds(source.interval_seconds());
  return absl::OkStatus();
}

v1::MakeEqualResponse::Summary SummaryOf(const Difference& difference,
                                         const v1::MakeEqualRequest::Settings& settings) {
  v1::MakeEqualResponse::Summary summary;
  const auto add = [&](const std::string& name, const Difference::Counts& counts) {
    v1::PartDifference& part = *summary.add_parts();
    part.set_part(name);
    part.set_had(counts.had);
    part.set_added(counts.added);
    part.set_removed(counts.removed);
    part.set_changed(counts.changed);
    part.set_kept(counts.kept);
    part.set_with_erased_ids(counts.skipped);
    part.set_needs_force(!settings.force() && 10 * counts.removed > counts.had &&
                         counts.removed > settings.allowed_removals());
  };
  const v1::Scope& scope = settings.scope();
  if (scope.links()) add("links", difference.of_links);
  for (int i = 0; i < scope.rules_size(); ++i) add(NameOf(scope.rules(i)), difference.of_rules[i]);
  for (int i = 0; i < scope.attributes_size(); ++i)
    add("values of " + scope.attributes(i).name(), difference.of_attributes[i]);
  if (scope.accounts()) add("accounts", difference.of_accounts);
  return summary;
}

bool SendChanges(const Difference& difference, Send<v1::MakeEqualResponse> send) {
  v1::MakeEqualResponse message;
  size_t bytes = 0;
  bool is_open = true;
  const auto add = [&](auto fill) {
    if (!is_open) return;
    v1::Change& change = *message.add_changes();
    fill(change);
    bytes += change.ByteSizeLong();
    if (bytes < kReplyBytes) return;
    is_open = send(message);
    message.Clear();
    bytes = 0;
  };
  for (const std::string& id : difference.freed) add([&](auto& change) { change.set_free_id(id); });
  for (const AttributeEdit& edit : difference.attributes) {
    for (const AttributeValues& values : edit.attributes) {
      add([&](v1::Change& change) {
        change.mutable_attributes()->set_node(edit.node);
        *change.mutable_attributes()->add_attributes() = MessageOf(values);
      });
    }
  }
  for (const LinkEdit& edit : difference.links.edits)
    add([&](auto& change) { *change.mutable_link() = MessageOf(edit, difference.links.names); });
  for (const RuleEdit& edit : difference.rules)
    add([&](auto& change) { *change.mutable_rule() = MessageOf(edit); });
  for (const std::string& id : difference.deleted)
    add([&](auto& change) { change.set_delete_node(id); });
  return is_open && (message.changes().empty() || send(message));
}

}  // namespace linkrec
