// What decides how a graph's lists are arranged and counted. The API's messages of the same names
// say what each field means.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/bytes.h"
#include "core/base/limits.h"
#include "core/graph/types.h"

namespace linkrec {

// A scorer, by its value in the API, since that never changes.
using ScorerCode = uint32_t;

// How lists are arranged, with nothing left open. These are the defaults.
struct Arrangement {
  double discount = 0.6;
  double recovery_days = 7;
  double small_share = 0;
  uint32_t small_followers = 3;
  uint32_t new_days = 7;
};

// What a request, an arm or a policy says about the arrangement.
struct ListSettings {
  bool operator==(const ListSettings&) const = default;

  // Both return `base` with the fields that are set here.
  ListSettings Over(const ListSettings& base) const;
  Arrangement Over(const Arrangement& base) const;
  // Whether a field is set in both.
  bool Overlaps(const ListSettings& other) const;

  std::optional<double> discount;
  std::optional<double> recovery_days;
  std::optional<double> small_share;
  std::optional<uint32_t> small_followers;
  std::optional<uint32_t> new_days;
};

struct ListPolicy {
  bool operator==(const ListPolicy&) const = default;

  // Returns `base` with the fields that are set here.
  ListPolicy Over(const ListPolicy& base) const;
  Time credit_window() const { return credit_seconds.value_or(kSecondsADay); }

  std::optional<ScorerCode> scorer;
  ListSettings settings;
  std::optional<uint32_t> credit_seconds;
};

struct LearnedDiscount {
  bool operator==(const LearnedDiscount&) const = default;

  double discount = 0;
  double recovery_days = 0;
  uint64_t follows = 0;
  Time learned_at = 0;
};

// Stores and the replicas' log hold these with their fields in order. A whole number is a varint,
// and any other is its 8 bytes of IEEE 754, big-endian. An optional field is 0 if it is not set, or
// else 1 and then its value.
void Put(std::string& bytes, const ListSettings& settings);
void Put(std::string& bytes, const ListPolicy& policy);
void Put(std::string& bytes, const LearnedDiscount& learned);
void Read(ByteReader& reader, ListSettings& settings);
void Read(ByteReader& reader, ListPolicy& policy);
void Read(ByteReader& reader, LearnedDiscount& learned);

// These two take any type that has a Put and a Read.
template <typename T>
std::string Encoded(const T& value) {
  std::string bytes;
  Put(bytes, value);
  return bytes;
}

// Returns nothing if the bytes are malformed.
template <typename T>
std::optional<T> Decoded(std::string_view bytes) {
  ByteReader reader(bytes);
  T value;
  Read(reader, value);
  return reader.complete() ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace linkrec
