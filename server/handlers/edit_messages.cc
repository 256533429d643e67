#include "server/handlers/edit_messages.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "server/handlers/attribute_messages.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

struct KindOfRule {
  v1::RuleKind in_api;
  RuleKind in_graph;
};

constexpr auto kRuleKinds = std::to_array<KindOfRule>({
    {v1::RULE_KIND_DISMISSED, RuleKind::kDismissed},
    {v1::RULE_KIND_BLOCKED, RuleKind::kBlocked},
    {v1::RULE_KIND_UNFOLLOWED, RuleKind::kUnfollowed},
    {v1::RULE_KIND_HIDDEN, RuleKind::kHidden},
    {v1::RULE_KIND_MUTED, RuleKind::kMuted},
    {v1::RULE_KIND_REQUESTED, RuleKind::kRequested},
    {v1::RULE_KIND_PRIVATE_FOLLOWS, RuleKind::kPrivateFollows},
    {v1::RULE_KIND_BLOCKED_VALUE, RuleKind::kBlockedValue},
});
static_assert(kRuleKinds.size() == v1::RuleKind_MAX, "each kind of rule needs a row");

absl::Status CheckTexts(RuleKind kind, const v1::Rule& rule) {
  if (!rule.reason().empty()) {
    if (kind != RuleKind::kHidden)
      return Error(Reason::kInvalidField, "rule.reason: only hiding has one");
    LINKREC_RETURN_IF_ERROR(CheckText("rule.reason", rule.reason()));
  }
  if (kind == RuleKind::kBlockedValue) {
    LINKREC_RETURN_IF_ERROR(CheckAttributeName("rule.attribute", rule.attribute()));
    return CheckText("rule.value", rule.value());
  }
  if (rule.attribute().empty() && rule.value().empty()) return absl::OkStatus();
  return Error(Reason::kInvalidField, "rule.attribute: only a blocked value has that and a value");
}

}  // namespace

absl::StatusOr<RuleKind> KindOf(std::string_view field, v1::RuleKind kind) {
  const auto* row = std::ranges::find(kRuleKinds, kind, &KindOfRule::in_api);
  if (row != kRuleKinds.end()) return row->in_graph;
  return Error(Reason::kInvalidField, "{}: is missing or unknown", field);
}

absl::Status AddMutation(const v1::Mutation& mutation, Time now, Batch& batch) {
  if (mutation.has_add()) {
    const v1::Link& link = mutation.add();
    LINKREC_RETURN_IF_ERROR(CheckLink(link));
    if (link.source() == link.target()) {
      return Error(Reason::kSelfLink, "target: {} cannot link to itself", Quoted(link.source()));
    }
    batch.Add(link.source(), link.target(), link.has_time() ? link.time() : now);
  } else if (mutation.has_remove()) {
    LINKREC_RETURN_IF_ERROR(CheckEnds(mutation.remove()));
    batch.Remove(mutation.remove().source(), mutation.remove().target(),
                 mutation.remove().may_suggest_again());
  } else {
    return Error(Reason::kInvalidField, "action: is missing");
  }
  return absl::OkStatus();
}

absl::Status AddEdit(const v1::Rule& rule, bool undo, std::vector<RuleEdit>& edits) {
  LINKREC_ASSIGN_OR_RETURN(const RuleKind kind, KindOf("rule.kind", rule.kind()));
  LINKREC_RETURN_IF_ERROR(CheckId("rule.node", rule.node()));
  if (IsPairRule(kind)) {
    LINKREC_RETURN_IF_ERROR(CheckId("rule.other", rule.other()));
  } else if (!rule.other().empty()) {
    return Error(Reason::kInvalidField, "rule.other: this kind of rule is about one node alone");
  }
  if (rule.node() == rule.other()) {
    return Error(Reason::kSelfLink, "rule.other: {} needs no rule about itself",
                 Quoted(rule.node()));
  }
  if (rule.has_until() && kind != RuleKind::kDismissed) {
    return Error(Reason::kInvalidField, "rule.until: only a dismissal can end by itself");
  }
  LINKREC_RETURN_IF_ERROR(CheckTime("rule.until", rule.until()));
  LINKREC_RETURN_IF_ERROR(CheckTexts(kind, rule));
  edits.push_back({kind, rule.node(), rule.other(), rule.has_until() ? rule.until() : kNoTime, undo,
                   kind == RuleKind::kHidden ? rule.reason() : rule.value(), rule.attribute()});
  return absl::OkStatus();
}

absl::Status AddEdit(const v1::NodeAttributes& message, std::vector<AttributeEdit>& edits) {
  LINKREC_RETURN_IF_ERROR(CheckId("node", message.node()));
  LINKREC_ASSIGN_OR_RETURN(std::vector<AttributeValues> attributes,
                           AttributesOf(message.attributes()));
  edits.push_back({message.node(), std::move(attributes)});
  return absl::OkStatus();
}

v1::Mutation MessageOf(const LinkEdit& edit, const NameTable& names) {
  v1::Mutation message;
  const auto set_ends = [&](auto& ends) {
    ends.mutable_source()->assign(names.Name(edit.source));
    ends.mutable_target()->assign(names.Name(edit.target));
  };
  if (edit.removes()) {
    set_ends(*message.mutable_remove());
    message.mutable_remove()->set_may_suggest_again(edit.time == LinkEdit::kRemoval);
  } else {
    set_ends(*message.mutable_add());
    if (edit.time != kNoTime) message.mutable_add()->set_time(edit.time);
  }
  return message;
}

v1::RuleChange MessageOf(const RuleEdit& edit) {
  v1::RuleChange message;
  message.set_undo(edit.undo);
  v1::Rule& rule = *message.mutable_rule();
  rule.set_kind(std::ranges::find(kRuleKinds, edit.kind, &KindOfRule::in_graph)->in_api);
  rule.set_node(edit.node);
  rule.set_other(edit.other);
  if (edit.until != kNoTime) rule.set_until(edit.until);
  rule.set_attribute(edit.attribute);
  edit.kind == RuleKind::kHidden ? rule.set_reason(edit.text) : rule.set_value(edit.text);
  return message;
}

}  // namespace linkrec
