#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linkrec {

// These values are part of the store's format.
enum class AttributeKind { kText = 0, kNumber = 1, kTime = 2 };

// A test of a candidate's attribute. The API's Condition says what each test means.
struct Condition {
  // These values are part of the store's format.
  enum class Test { kOneOf = 0, kNoneOf = 1, kRange = 2, kSameAsUser = 3, kWithin = 4 };

  struct Bound {
    bool operator==(const Bound&) const = default;

    double value = 0;
    bool included = true;
  };

  bool operator==(const Condition&) const = default;

  std::string attribute;
  Test test = Test::kOneOf;

  // These are the values of kOneOf and kNoneOf. A time is a number too.
  AttributeKind kind = AttributeKind::kText;
  std::vector<std::string> texts;
  std::vector<double> numbers;

  // These are the ends of kRange.
  std::optional<Bound> lower;
  std::optional<Bound> upper;

  // This is the greatest age for kWithin.
  uint64_t seconds = 0;
};

// Stores and the replicas' log hold a policy in this form. Each condition has its fields in order,
// as strings and varints. A list has its length in front, and a number is its 8 bytes of IEEE 754,
// big-endian. A bound is 0 if there is none, or else 1 + `included` and then the number.
std::string EncodeConditions(std::span<const Condition> conditions);
// Returns nothing if the bytes are malformed.
std::optional<std::vector<Condition>> DecodeConditions(std::string_view bytes);

}  // namespace linkrec
