#include "core/graph/condition.h"

#include "core/base/bytes.h"

namespace linkrec {
namespace {

std::optional<Condition> ReadCondition(ByteReader& reader) {
  Condition condition{std::string(reader.String())};
  const uint64_t test = reader.Varint();
  const uint64_t kind = reader.Varint();
  if (test > static_cast<uint64_t>(Condition::Test::kWithin) ||
      kind > static_cast<uint64_t>(AttributeKind::kTime))
    return std::nullopt;
  condition.test = static_cast<Condition::Test>(test);
  condition.kind = static_cast<AttributeKind>(kind);
  for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count)
    condition.texts.emplace_back(reader.String());
  for (uint64_t count = reader.Varint(); count > 0 && reader.ok(); --count)
    condition.numbers.push_back(reader.Double());
  for (auto* bound : {&condition.lower, &condition.upper}) {
    if (const uint64_t head = reader.Varint(); head != 0) *bound = {reader.Double(), head == 2};
  }
  condition.seconds = reader.Varint();
  return reader.ok() ? std::optional(std::move(condition)) : std::nullopt;
}

}  // namespace

std::string EncodeConditions(std::span<const Condition> conditions) {
  std::string bytes;
  for (const Condition& condition : conditions) {
    PutString(bytes, condition.attribute);
    PutVarint(bytes, static_cast<uint64_t>(condition.test));
    PutVarint(bytes, static_cast<uint64_t>(condition.kind));
    PutVarint(bytes, condition.texts.size());
    for (const std::string& text : condition.texts) PutString(bytes, text);
    PutVarint(bytes, condition.numbers.size());
    for (const double number : condition.numbers) PutDouble(bytes, number);
    for (const std::optional<Condition::Bound>& bound : {condition.lower, condition.upper}) {
      PutVarint(bytes, bound ? 1 + static_cast<int>(bound->included) : 0);
      if (bound) PutDouble(bytes, bound->value);
    }
    PutVarint(bytes, condition.seconds);
  }
  return bytes;
}

std::optional<std::vector<Condition>> DecodeConditions(std::string_view bytes) {
  std::vector<Condition> conditions;
  for (ByteReader reader(bytes); reader.remaining() > 0;) {
    std::optional<Condition> condition = ReadCondition(reader);
    if (!condition) return std::nullopt;
    conditions.push_back(*std::move(condition));
  }
  return conditions;
}

}  // namespace linkrec
