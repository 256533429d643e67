#include "client/sync/facts.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <charconv>
#include <cmath>
#include <ctime>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "fmt/format.h"
#include "nlohmann/json.hpp"

namespace linkrec::sync {
namespace {

using Part = Mapping::Part;

// The server's clock may be behind ours, and would refuse a time just below its limit.
constexpr int64_t kMostSecondsAhead = kMaxSecondsAhead / 2;

// Returns the texts of a JSON value, however its arrays are nested. An object has none.
std::set<std::string> TextsOf(std::string_view json) {
  const auto parsed = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  std::set<std::string> texts;
  for (std::vector<const nlohmann::json*> open = {&parsed}; !open.empty();) {
    const nlohmann::json& value = *open.back();
    open.pop_back();
    if (value.is_string()) texts.insert(value.get<std::string>());
    if (value.is_number() || value.is_boolean()) texts.insert(value.dump());
    if (!value.is_array()) continue;
    for (const nlohmann::json& element : value) open.push_back(&element);
  }
  texts.erase("");
  return texts;
}

std::string LowerCase(std::string_view text) {
  std::string lower;
  return icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(lower);
}

void SetRule(const Mapping& mapping, const Fact& fact, v1::RuleChange& message) {
  message.set_undo(!fact.value);
  v1::Rule& rule = *message.mutable_rule();
  rule.set_kind(mapping.rule);
  rule.mutable_node()->assign(fact.node);
  if (mapping.rule == v1::RULE_KIND_BLOCKED_VALUE) {
    rule.set_attribute(mapping.label);
    rule.mutable_value()->assign(fact.other);
  } else {
    rule.set_reason(mapping.label);
    rule.mutable_other()->assign(fact.other);
  }
}

}  // namespace

std::string_view Unpadded(const BoundMapping& mapping, size_t index, std::string_view text) {
  return mapping.is_padded[index] ? text.substr(0, text.find_last_not_of(' ') + 1) : text;
}

v1::AttributeKind KindOfAttribute(const BoundMapping& mapping) {
  if (mapping.value_type == ValueType::kNumber) return v1::ATTRIBUTE_KIND_NUMBER;
  return mapping.value_type == ValueType::kTime ? v1::ATTRIBUTE_KIND_TIME : v1::ATTRIBUTE_KIND_TEXT;
}

void FactConverter::Complain(const Mapping& mapping, const Fact& fact, const std::string& what) {
  const std::string subject =
      mapping.label.empty() ? mapping.section : mapping.section + " " + mapping.label;
  if (!complaints_.insert(subject + what).second) return;
  log_(fmt::format("{}: leaving out {}, first for the id {}", subject, what, Quoted(fact.node)));
}

bool FactConverter::IsValidKey(const BoundMapping& mapping, const Fact& fact) {
  for (const std::string_view id : {fact.node, mapping.key.size() > 1 ? fact.other : fact.node}) {
    if (id.empty()) return false;
    if (const char* fault = IdFault(id)) {
      Complain(mapping, fact, fmt::format("each row with a key that {}", fault));
      return false;
    }
  }
  return fact.node != fact.other || mapping.rule == v1::RULE_KIND_BLOCKED_VALUE;
}

std::optional<double> FactConverter::NumberOf(const BoundMapping& mapping, const Fact& fact) {
  const std::string_view text = fact.value.value_or("");
  if (text.empty()) return std::nullopt;
  double number = NAN;
  std::from_chars(text.begin(), text.end(), number);
  const bool is_link = mapping.part == Part::kLinks;
  const bool is_time = is_link || mapping.value_type == ValueType::kTime;
  const double latest = is_link ? std::time(nullptr) + kMostSecondsAhead : kMaxTime;
  if (is_time ? number >= kMinTime && number <= latest : std::isfinite(number)) return number;
  Complain(mapping, fact,
           is_link   ? "each time that is not one of the past in Unix seconds"
           : is_time ? "each time outside the years 1 to 9999"
                     : "each number that is not finite");
  return std::nullopt;
}

void FactConverter::SetTexts(const BoundMapping& mapping, const Fact& fact, v1::Values& values) {
  size_t bytes = 0;
  for (const std::string& text : TextsOf(fact.value.value_or(""))) {
    if (const char* fault = IdFault(text)) {
      Complain(mapping, fact, fmt::format("each text that {}", fault));
    } else if (values.texts_size() == kMaxValues || bytes + text.size() > kMaxValuesBytes) {
      Complain(mapping, fact,
               fmt::format("a node's texts beyond {} or {} bytes", kMaxValues, kMaxValuesBytes));
    } else {
      values.add_texts(text);
      bytes += text.size();
    }
  }
}

void FactConverter::SetValues(const BoundMapping& mapping, const Fact& fact,
                              v1::NodeAttributes& message) {
  message.mutable_node()->assign(fact.node);
  v1::Attribute& attribute = *message.add_attributes();
  attribute.set_name(mapping.label);
  v1::Values& values = *attribute.mutable_values();
  if (KindOfAttribute(mapping) == v1::ATTRIBUTE_KIND_TEXT) return SetTexts(mapping, fact, values);
  if (const std::optional<double> number = NumberOf(mapping, fact))
    mapping.value_type == ValueType::kTime ? values.add_times(*number)
                                           : values.add_numbers(*number);
}

void FactConverter::SetLink(const BoundMapping& mapping, const Fact& fact, v1::Mutation& message) {
  const auto set_ends = [&](auto& ends) {
    ends.mutable_source()->assign(fact.node);
    ends.mutable_target()->assign(fact.other);
  };
  fact.value ? set_ends(*message.mutable_add()) : set_ends(*message.mutable_remove());
  if (const std::optional<double> time = NumberOf(mapping, fact))
    message.mutable_add()->set_time(*time);
}

std::optional<v1::Change> FactConverter::ChangeFor(const BoundMapping& mapping, Fact fact) {
  fact.node = Unpadded(mapping, 0, fact.node);
  fact.other = Unpadded(mapping, 1, fact.other);
  std::array<std::string, 2> lowered;
  if (mapping.ignores_case) {
    fact.node = lowered[0] = LowerCase(fact.node);
    if (mapping.id_count() > 1) fact.other = lowered[1] = LowerCase(fact.other);
  }
  if (!IsValidKey(mapping, fact)) return std::nullopt;
  v1::Change change;
  switch (mapping.part) {
    case Part::kAttribute:
      SetValues(mapping, fact, *change.mutable_attributes());
      break;
    case Part::kLinks:
      SetLink(mapping, fact, *change.mutable_link());
      break;
    case Part::kRules:
      SetRule(mapping, fact, *change.mutable_rule());
      break;
    case Part::kAccounts:
      (fact.value ? change.mutable_new_account() : change.mutable_delete_node())->assign(fact.node);
      break;
  }
  return change;
}

}  // namespace linkrec::sync
