#include "core/graph/attributes.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

const char* WordsFor(AttributeKind kind) {
  switch (kind) {
    case AttributeKind::kText:
      break;
    case AttributeKind::kNumber:
      return "numbers";
    case AttributeKind::kTime:
      return "times";
  }
  return "text";
}

std::optional<AttributeKind> KindNeededBy(const Condition& condition) {
  switch (condition.test) {
    case Condition::Test::kOneOf:
    case Condition::Test::kNoneOf:
      return condition.kind;
    case Condition::Test::kWithin:
      return AttributeKind::kTime;
    case Condition::Test::kRange:
    case Condition::Test::kSameAsUser:
      break;
  }
  return std::nullopt;
}

void ForEachEdited(const Attribute& before, const Attribute& after,
                   absl::FunctionRef<void(NodeId)> visit) {
  after.texts.ForEachEditedNode(before.texts, visit);
  after.numbers.ForEachEditedNode(before.numbers, visit);
  after.blocked.ForEachEditedNode(before.blocked, visit);
}

}  // namespace

absl::Status CheckKind(std::string_view field, std::string_view name, AttributeKind holds,
                       AttributeKind given) {
  if (holds == given) return absl::OkStatus();
  return Error(Reason::kAttributeMismatch,
               "{}: the attribute {} holds {}, not {}; to change that, drop it and define it anew",
               field, Quoted(name), WordsFor(holds), WordsFor(given));
}

size_t Attributes::size() const { return slots_.size() - std::ranges::count(slots_, nullptr); }

size_t Attributes::SlotOf(std::string_view name) const {
  const auto has_name = [&](const auto& slot) { return slot != nullptr && slot->name == name; };
  return std::ranges::find_if(slots_, has_name) - slots_.begin();
}

std::vector<const Attribute*> Attributes::All() const {
  std::vector<const Attribute*> all;
  for (const auto& slot : slots_) {
    if (slot != nullptr) all.push_back(slot.get());
  }
  std::ranges::sort(all, {}, &Attribute::name);
  return all;
}

std::vector<AttributeValues> Attributes::Of(NodeId node) const {
  std::vector<AttributeValues> values;
  for (const Attribute* attribute : All()) {
    if (AttributeValues own = attribute->Of(node); !own.empty()) values.push_back(std::move(own));
  }
  return values;
}

bool Attributes::HasBlockedValues(NodeId node) const {
  return std::ranges::any_of(
      slots_, [&](const auto& slot) { return slot != nullptr && slot->blocked.Count(node) > 0; });
}

uint64_t Attributes::learnable_count() const {
  uint64_t count = 0;
  for (const Attribute* attribute : All())
    count += attribute->may_be_learned() ? attribute->node_count() : 0;
  return count;
}

Attributes Attributes::Learnable() const {
  Attributes learnable;
  for (const Attribute* attribute : All()) {
    if (attribute->may_be_learned())
      learnable.Define(attribute->name, attribute->kind).texts = attribute->texts;
  }
  return learnable;
}

std::span<const Condition> Attributes::policy() const {
  if (policy_ == nullptr) return {};
  return *policy_;
}

bool Attributes::PolicyCompares(std::string_view name) const {
  return std::ranges::any_of(policy(), [&](const Condition& condition) {
    return condition.test == Condition::Test::kSameAsUser && condition.attribute == name;
  });
}

absl::StatusOr<const Attribute*> Attributes::Require(std::string_view field, std::string_view name,
                                                     std::optional<AttributeKind> kind) const {
  if (const Attribute* attribute = Find(name)) {
    LINKREC_RETURN_IF_ERROR(
        CheckKind(field, name, attribute->kind, kind.value_or(attribute->kind)));
    return attribute;
  }
  std::string known;
  for (const Attribute* attribute : All())
    known += (known.empty() ? "" : ", ") + Quoted(attribute->name);
  return Error(Reason::kAttributeNotFound,
               "{}: the graph has no attribute {}; it has {}, and setting or defining one makes it",
               field, Quoted(name), known.empty() ? "none" : known);
}

absl::Status Attributes::Check(std::string_view field,
                               std::span<const Condition> conditions) const {
  for (size_t i = 0; i < conditions.size(); ++i) {
    const Condition& condition = conditions[i];
    const std::string element = fmt::format("{}[{}].attribute", field, i);
    LINKREC_ASSIGN_OR_RETURN(const Attribute* attribute,
                             Require(element, condition.attribute, KindNeededBy(condition)));
    if (condition.test == Condition::Test::kRange && attribute->kind == AttributeKind::kText)
      return CheckKind(element, attribute->name, attribute->kind, AttributeKind::kNumber);
  }
  return absl::OkStatus();
}

Attribute& Attributes::Define(std::string_view name, AttributeKind kind) {
  if (const size_t slot = SlotOf(name); slot < slots_.size()) return Edit(slot);
  return DefineAt(std::ranges::find(slots_, nullptr) - slots_.begin(), name, kind);
}

Attribute& Attributes::DefineAt(size_t slot, std::string_view name, AttributeKind kind) {
  slots_.resize(std::max(slots_.size(), slot + 1));
  return Edit(slot) = {.name = std::string(name),
                       .kind = kind,
                       .numbers = NumberColumn(kind == AttributeKind::kTime),
                       .serial = ++defined_count_};
}

void Attributes::Drop(std::string_view name) {
  slots_[SlotOf(name)] = nullptr;
  while (!slots_.empty() && slots_.back() == nullptr) slots_.pop_back();
}

void Attributes::SetPolicy(std::vector<Condition> conditions) {
  policy_ = std::make_shared<const std::vector<Condition>>(std::move(conditions));
}

bool Attributes::Set(NodeId node, const AttributeValues& values) {
  if (values.empty() && Find(values.attribute) == nullptr) return false;
  Attribute& attribute = Define(values.attribute, values.kind);
  return attribute.kind == AttributeKind::kText ? attribute.texts.Set(node, values.texts)
                                                : attribute.numbers.Set(node, values.number);
}

void Attributes::Clear(NodeId node) {
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    const Attribute* now = At(slot);
    if (now == nullptr) continue;
    if (now->texts.Count(node) + now->blocked.Count(node) == 0 && !now->numbers.Of(node)) continue;
    Attribute& attribute = Edit(slot);
    attribute.texts.Set(node, {});
    attribute.numbers.Set(node, std::nullopt);
    attribute.blocked.Set(node, {});
  }
}

void Attributes::Settle() {
  // Whatever has edits to settle is not shared.
  for (const auto& slot : slots_) {
    if (slot == nullptr) continue;
    if (!slot->texts.is_settled()) slot->texts.Settle();
    if (!slot->numbers.is_settled()) slot->numbers.Settle();
    if (!slot->blocked.is_settled()) slot->blocked.Settle();
  }
}

bool Attributes::IsDefinedAs(const Attributes& other) const {
  const auto are_alike = [](const auto& a, const auto& b) {
    return a == b || (a != nullptr && b != nullptr && a->name == b->name && a->kind == b->kind &&
                      a->filter_only == b->filter_only && a->is_public == b->is_public);
  };
  return policy_ == other.policy_ && std::ranges::equal(slots_, other.slots_, are_alike);
}

void Attributes::ForEachEditedNode(const Attributes& before,
                                   absl::FunctionRef<void(NodeId)> visit) const {
  static const Attribute none;
  for (size_t slot = 0; slot < std::max(slot_count(), before.slot_count()); ++slot) {
    const Attribute* then = before.At(slot);
    const Attribute* now = At(slot);
    if (then == now) continue;
    if (then != nullptr && now != nullptr && then->serial == now->serial) {
      ForEachEdited(*then, *now, visit);
      continue;
    }
    if (then != nullptr) ForEachEdited(none, *then, visit);
    if (now != nullptr) ForEachEdited(none, *now, visit);
  }
}

}  // namespace linkrec
