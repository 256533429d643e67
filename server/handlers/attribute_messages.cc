#include "server/handlers/attribute_messages.h"

#include <algorithm>
#include <cmath>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "server/handlers/validation.h"

namespace linkrec {
namespace {

struct CheckedValues {
  AttributeKind kind = AttributeKind::kText;
  std::vector<std::string> texts;
  std::vector<double> numbers;
};

absl::Status CheckFinite(std::string_view field, double number) {
  if (std::isfinite(number)) return absl::OkStatus();
  return Error(Reason::kInvalidField, "{}: {} is not a finite number", field, number);
}

absl::StatusOr<CheckedValues> Checked(std::string_view field, const v1::Values& message) {
  const int count = message.texts_size() + message.numbers_size() + message.times_size();
  if (count > std::max({message.texts_size(), message.numbers_size(), message.times_size()}))
    return Error(Reason::kInvalidField, "{}: has more than one of texts, numbers and times", field);
  LINKREC_RETURN_IF_ERROR(CheckCount(field, count, kMaxValues));
  CheckedValues values{.texts = {message.texts().begin(), message.texts().end()}};
  size_t bytes = 0;
  for (const std::string& text : values.texts) {
    LINKREC_RETURN_IF_ERROR(CheckText(field, text));
    bytes += text.size();
  }
  if (bytes > kMaxValuesBytes) {
    return Error(Reason::kLimitExceeded, "{}: the texts have {} bytes, and can have at most {}",
                 field, bytes, kMaxValuesBytes);
  }
  for (const double number : message.numbers()) {
    LINKREC_RETURN_IF_ERROR(CheckFinite(field, number));
    values.kind = AttributeKind::kNumber;
    values.numbers.push_back(number);
  }
  for (const int64_t time : message.times()) {
    LINKREC_RETURN_IF_ERROR(CheckTime(field, time));
    values.kind = AttributeKind::kTime;
    values.numbers.push_back(time);
  }
  return values;
}

void SetValues(AttributeKind kind, std::span<const std::string> texts,
               std::span<const double> numbers, v1::Values& message) {
  message.mutable_texts()->Add(texts.begin(), texts.end());
  for (const double number : numbers)
    kind == AttributeKind::kTime ? message.add_times(std::llround(number))
                                 : message.add_numbers(number);
}

absl::Status Read(const v1::Attribute& message, AttributeValues& values) {
  LINKREC_RETURN_IF_ERROR(CheckAttributeName("name", message.name()));
  LINKREC_ASSIGN_OR_RETURN(CheckedValues checked, Checked("values", message.values()));
  if (checked.numbers.size() > 1) {
    return Error(Reason::kInvalidField, "values: a node has only one number or time for {}",
                 Quoted(message.name()));
  }
  values = {message.name(), checked.kind, std::move(checked.texts)};
  if (!checked.numbers.empty()) values.number = checked.numbers[0];
  return absl::OkStatus();
}

absl::Status ReadValues(std::string_view field, const v1::Values& message, Condition& condition) {
  LINKREC_ASSIGN_OR_RETURN(CheckedValues values, Checked(field, message));
  if (values.texts.empty() && values.numbers.empty())
    return Error(Reason::kInvalidField, "{}: is empty", field);
  condition.kind = values.kind;
  condition.texts = std::move(values.texts);
  condition.numbers = std::move(values.numbers);
  return absl::OkStatus();
}

absl::Status ReadRange(const v1::Range& range, Condition& condition) {
  if ((range.has_at_least() && range.has_above()) || (range.has_at_most() && range.has_below()))
    return Error(Reason::kInvalidField, "range: has two bounds for one end");
  if (range.has_at_least()) condition.lower = {range.at_least(), true};
  if (range.has_above()) condition.lower = {range.above(), false};
  if (range.has_at_most()) condition.upper = {range.at_most(), true};
  if (range.has_below()) condition.upper = {range.below(), false};
  if (!condition.lower && !condition.upper)
    return Error(Reason::kInvalidField, "range: has no bound");
  for (const double bound : {range.at_least(), range.above(), range.at_most(), range.below()})
    LINKREC_RETURN_IF_ERROR(CheckFinite("range", bound));
  return absl::OkStatus();
}

absl::Status Read(const v1::Condition& message, Condition& condition) {
  LINKREC_RETURN_IF_ERROR(CheckAttributeName("attribute", message.attribute()));
  condition.attribute = message.attribute();
  switch (message.test_case()) {
    case v1::Condition::kOneOf:
      condition.test = Condition::Test::kOneOf;
      return ReadValues("one_of", message.one_of(), condition);
    case v1::Condition::kNoneOf:
      condition.test = Condition::Test::kNoneOf;
      return ReadValues("none_of", message.none_of(), condition);
    case v1::Condition::kRange:
      condition.test = Condition::Test::kRange;
      return ReadRange(message.range(), condition);
    case v1::Condition::kSameAsUser:
      condition.test = Condition::Test::kSameAsUser;
      return message.same_as_user() ? absl::OkStatus()
                                    : Error(Reason::kInvalidField, "same_as_user: must be true");
    case v1::Condition::kWithinSeconds:
      condition.test = Condition::Test::kWithin;
      condition.seconds = message.within_seconds();
      return absl::OkStatus();
    case v1::Condition::TEST_NOT_SET:
      break;
  }
  return Error(Reason::kInvalidField, "test: is missing or unknown");
}

template <typename Result, typename Message>
absl::StatusOr<std::vector<Result>> ReadAll(std::string_view field,
                                            const Repeated<Message>& messages, size_t limit) {
  LINKREC_RETURN_IF_ERROR(CheckCount(field, messages.size(), limit));
  std::vector<Result> results(messages.size());
  for (int i = 0; i < messages.size(); ++i)
    LINKREC_RETURN_IF_ERROR(InElement(field, i, Read(messages[i], results[i])));
  return results;
}

}  // namespace

absl::Status CheckAttributeName(std::string_view field, std::string_view name) {
  const char* fault = AttributeNameFault(name);
  if (fault == nullptr) return absl::OkStatus();
  return Error(Reason::kInvalidField, "{}: the attribute's name {} {}", field, Quoted(name), fault);
}

absl::Status CheckText(std::string_view field, std::string_view text) {
  const char* fault = IdFault(text);
  if (fault == nullptr) return absl::OkStatus();
  return Error(Reason::kInvalidField, "{}: the text {} {}", field, Quoted(text), fault);
}

v1::AttributeKind ApiValueOf(AttributeKind kind) {
  switch (kind) {
    case AttributeKind::kText:
      return v1::ATTRIBUTE_KIND_TEXT;
    case AttributeKind::kNumber:
      return v1::ATTRIBUTE_KIND_NUMBER;
    case AttributeKind::kTime:
      return v1::ATTRIBUTE_KIND_TIME;
  }
  return v1::ATTRIBUTE_KIND_UNSPECIFIED;
}

absl::StatusOr<std::optional<AttributeKind>> KindOf(v1::AttributeKind kind) {
  if (kind == v1::ATTRIBUTE_KIND_UNSPECIFIED) return std::nullopt;
  for (const AttributeKind known :
       {AttributeKind::kText, AttributeKind::kNumber, AttributeKind::kTime}) {
    if (ApiValueOf(known) == kind) return known;
  }
  return Error(Reason::kInvalidField, "kind: {} is unknown", static_cast<int>(kind));
}

absl::StatusOr<std::vector<AttributeValues>> AttributesOf(
    const Repeated<v1::Attribute>& attributes) {
  return ReadAll<AttributeValues>("attributes", attributes, kMaxAttributes);
}

absl::StatusOr<std::vector<Condition>> ConditionsOf(std::string_view field,
                                                    const Repeated<v1::Condition>& conditions) {
  return ReadAll<Condition>(field, conditions, kMaxConditions);
}

v1::Attribute MessageOf(const AttributeValues& values) {
  v1::Attribute message;
  message.set_name(values.attribute);
  SetValues(values.kind, values.texts,
            values.number ? std::span(&*values.number, 1) : std::span<const double>(),
            *message.mutable_values());
  return message;
}

v1::Condition MessageOf(const Condition& condition) {
  v1::Condition message;
  message.set_attribute(condition.attribute);
  switch (condition.test) {
    case Condition::Test::kOneOf:
      SetValues(condition.kind, condition.texts, condition.numbers, *message.mutable_one_of());
      break;
    case Condition::Test::kNoneOf:
      SetValues(condition.kind, condition.texts, condition.numbers, *message.mutable_none_of());
      break;
    case Condition::Test::kRange: {
      v1::Range& range = *message.mutable_range();
      if (const auto& end = condition.lower)
        end->included ? range.set_at_least(end->value) : range.set_above(end->value);
      if (const auto& end = condition.upper)
        end->included ? range.set_at_most(end->value) : range.set_below(end->value);
      break;
    }
    case Condition::Test::kSameAsUser:
      message.set_same_as_user(true);
      break;
    case Condition::Test::kWithin:
      message.set_within_seconds(condition.seconds);
      break;
  }
  return message;
}

}  // namespace linkrec
