#include "client/cli/commands/condition_flags.h"

#include <array>

#include "absl/strings/numbers.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/known_attributes.h"

namespace linkrec {
namespace {

using Conditions = ConditionFlags::Conditions;

constexpr auto kUnits =
    std::to_array<std::pair<char, uint64_t>>({{'d', 86'400}, {'h', 3600}, {'m', 60}, {'s', 1}});

v1::Condition& AddCondition(const std::string& name, Conditions& conditions) {
  v1::Condition& condition = *conditions.Add();
  condition.set_attribute(name);
  return condition;
}

// All values that one attribute may have are in one condition, and all that it may not in another.
v1::Values& ValuesToTest(const std::string& name, bool wanted, Conditions& conditions) {
  const auto found = std::ranges::find_if(conditions, [&](const v1::Condition& condition) {
    return condition.attribute() == name &&
           (wanted ? condition.has_one_of() : condition.has_none_of());
  });
  v1::Condition& condition = found != conditions.end() ? *found : AddCondition(name, conditions);
  return wanted ? *condition.mutable_one_of() : *condition.mutable_none_of();
}

void SetBound(std::string_view sign, double bound, v1::Range& range) {
  if (sign == ">=") range.set_at_least(bound);
  if (sign == ">") range.set_above(bound);
  if (sign == "<=") range.set_at_most(bound);
  if (sign == "<") range.set_below(bound);
}

absl::Status AddWhere(const std::string& word, const KnownAttributes& known,
                      Conditions& conditions) {
  const size_t at = std::min(word.find_first_of("=!<>"), word.size());
  const bool is_long = at + 1 < word.size() && word[at] != '=' && word[at + 1] == '=';
  const std::string sign = word.substr(at, is_long ? 2 : 1);
  if (at == 0 || sign.empty() || sign == "!") {
    return Error(
        Reason::kInvalidField,
        "--where: {} is not NAME=VALUE, or the same with !=, >=, >, <= or <; a shell needs "
        "quotes around the last four",
        Quoted(word));
  }
  const std::string name = word.substr(0, at);
  const std::string text = word.substr(at + sign.size());
  LINKREC_ASSIGN_OR_RETURN(const v1::AttributeKind kind, known.KindOf(name));
  if (sign == "=" || sign == "!=") {
    if (text.starts_with('=')) Note("--where: the value is taken to be " + Quoted(text));
    return known.AddValue(name, text, ValuesToTest(name, sign == "=", conditions));
  }
  if (kind == v1::ATTRIBUTE_KIND_TEXT) {
    return Error(Reason::kAttributeMismatch,
                 "--where: the attribute {} holds text, but {} needs a number or a time",
                 Quoted(name), sign);
  }
  v1::Values bound;
  LINKREC_RETURN_IF_ERROR(known.AddValue(name, text, bound));
  SetBound(sign, bound.times().empty() ? bound.numbers(0) : bound.times(0),
           *AddCondition(name, conditions).mutable_range());
  return absl::OkStatus();
}

absl::Status AddWithin(const std::string& word, const KnownAttributes& known,
                       Conditions& conditions) {
  LINKREC_ASSIGN_OR_RETURN(const auto sides, SplitAssignment(word));
  LINKREC_ASSIGN_OR_RETURN(const v1::AttributeKind kind, known.KindOf(sides.first));
  if (kind != v1::ATTRIBUTE_KIND_TIME) {
    return Error(Reason::kAttributeMismatch, "--within: {} is a {} attribute, not a time",
                 Quoted(sides.first), WordFor(kind));
  }
  LINKREC_ASSIGN_OR_RETURN(const uint64_t seconds, SecondsIn("--within", sides.second));
  AddCondition(sides.first, conditions).set_within_seconds(seconds);
  return absl::OkStatus();
}

}  // namespace

void ConditionFlags::Declare(CommandSpec& command) {
  command
      .Texts("--where COND", where,
             "Only accounts with NAME=VALUE, or likewise != >= > <= <; can be repeated, and "
             "several = for one name mean any of them")
      .Texts("--same NAME", same,
             "Only accounts that share a value of this attribute with the user; can be repeated")
      .Texts("--within NAME=90d", within,
             "Only accounts whose time is at most so many s, m, h or d ago; can be repeated");
}

absl::Status ConditionFlags::AddTo(Conditions& conditions, const Session& session) const {
  if (empty()) return absl::OkStatus();
  LINKREC_ASSIGN_OR_RETURN(const auto known, KnownAttributes::Of(session));
  for (const std::string& word : where) LINKREC_RETURN_IF_ERROR(AddWhere(word, known, conditions));
  for (const std::string& name : same) {
    LINKREC_RETURN_IF_ERROR(known.KindOf(name).status());
    AddCondition(name, conditions).set_same_as_user(true);
  }
  for (const std::string& word : within)
    LINKREC_RETURN_IF_ERROR(AddWithin(word, known, conditions));
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> SecondsIn(std::string_view flag, const std::string& text) {
  for (const auto& [letter, seconds] : kUnits) {
    uint32_t count = 0;
    if (text.ends_with(letter) && absl::SimpleAtoi(text.substr(0, text.size() - 1), &count) &&
        count > 0)
      return count * seconds;
  }
  return Error(Reason::kInvalidField,
               "{}: {} is not a whole number above 0 with s, m, h or d after it, such as 90d", flag,
               Quoted(text));
}

std::string DurationInWords(uint64_t seconds) {
  const auto* unit =
      std::ranges::find_if(kUnits, [&](const auto& one) { return seconds % one.second == 0; });
  return fmt::format("{}{}", seconds / unit->second, unit->first);
}

}  // namespace linkrec
