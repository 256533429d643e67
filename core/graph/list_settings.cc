#include "core/graph/list_settings.h"

namespace linkrec {
namespace {

// Calls `visit` for each field of ListSettings, with that field of each of the arguments.
void ForEachField(auto visit, auto&... settings) {
  visit(settings.discount...);
  visit(settings.recovery_days...);
  visit(settings.small_share...);
  visit(settings.small_followers...);
  visit(settings.new_days...);
}

constexpr auto kTakeIfSet = [](auto& field, const auto& setting) {
  if (setting) field = *setting;
};

void PutNumber(std::string& bytes, uint32_t value) { PutVarint(bytes, value); }
void PutNumber(std::string& bytes, double value) { PutDouble(bytes, value); }

void ReadNumber(ByteReader& reader, uint32_t& value) { value = reader.Varint(); }
void ReadNumber(ByteReader& reader, double& value) { value = reader.Double(); }

void PutOptional(std::string& bytes, const auto& field) {
  PutVarint(bytes, field ? 1 : 0);
  if (field) PutNumber(bytes, *field);
}

void ReadOptional(ByteReader& reader, auto& field) {
  if (reader.Varint() != 0) ReadNumber(reader, field.emplace());
}

}  // namespace

ListSettings ListSettings::Over(const ListSettings& base) const {
  ListSettings merged = base;
  ForEachField(kTakeIfSet, merged, *this);
  return merged;
}

Arrangement ListSettings::Over(const Arrangement& base) const {
  Arrangement merged = base;
  ForEachField(kTakeIfSet, merged, *this);
  return merged;
}

bool ListSettings::Overlaps(const ListSettings& other) const {
  bool overlaps = false;
  ForEachField([&](const auto& a, const auto& b) { overlaps |= a && b; }, *this, other);
  return overlaps;
}

ListPolicy ListPolicy::Over(const ListPolicy& base) const {
  return {scorer ? scorer : base.scorer, settings.Over(base.settings),
          credit_seconds ? credit_seconds : base.credit_seconds};
}

void Put(std::string& bytes, const ListSettings& settings) {
  ForEachField([&](const auto& field) { PutOptional(bytes, field); }, settings);
}

void Read(ByteReader& reader, ListSettings& settings) {
  ForEachField([&](auto& field) { ReadOptional(reader, field); }, settings);
}

void Put(std::string& bytes, const ListPolicy& policy) {
  PutOptional(bytes, policy.scorer);
  Put(bytes, policy.settings);
  PutOptional(bytes, policy.credit_seconds);
}

void Read(ByteReader& reader, ListPolicy& policy) {
  ReadOptional(reader, policy.scorer);
  Read(reader, policy.settings);
  ReadOptional(reader, policy.credit_seconds);
}

void Put(std::string& bytes, const LearnedDiscount& learned) {
  PutNumber(bytes, learned.discount);
  PutNumber(bytes, learned.recovery_days);
  PutVarint(bytes, learned.follows);
  PutVarint(bytes, learned.learned_at);
}

void Read(ByteReader& reader, LearnedDiscount& learned) {
  ReadNumber(reader, learned.discount);
  ReadNumber(reader, learned.recovery_days);
  learned.follows = reader.Varint();
  learned.learned_at = reader.Varint();
}

}  // namespace linkrec
