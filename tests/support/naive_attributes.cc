#include "tests/support/naive_attributes.h"

#include <algorithm>
#include <cmath>

namespace linkrec {
namespace {

constexpr Time kDay = 86'400;

bool HasAny(const AttributeValues& own, const std::vector<std::string>& texts,
            const std::vector<double>& numbers) {
  return std::ranges::find_first_of(own.texts, texts) != own.texts.end() ||
         (own.number && std::ranges::count(numbers, *own.number) > 0);
}

// Each number is 2^(1/spread) times rarer than the one before it.
int Skewed(std::mt19937& random, double spread) {
  return static_cast<int>(-spread * std::log2((random() + 1.0) / (std::mt19937::max() + 1.0)));
}

std::string RandomText(std::mt19937& random, const std::string& attribute) {
  return attribute.substr(0, 2) + std::to_string(Skewed(random, attribute == "tenant" ? 0.5 : 2));
}

double RandomNumber(std::mt19937& random, AttributeKind kind, Time now) {
  if (kind == AttributeKind::kTime) return now - (Skewed(random, 20) + 0.5) * kDay;
  // These are whole, negative and fractional, and many lie within one step of the index.
  const std::array<double, 4> scales = {1, -1, 0.37, 1e12};
  return random() % 4 == 0 ? 100'000 + Skewed(random, 3) : Skewed(random, 3) * scales[random() % 4];
}

}  // namespace

void NaiveAttributes::Set(const std::string& node, AttributeValues values) {
  std::ranges::sort(values.texts);
  values.texts.erase(std::ranges::unique(values.texts).begin(), values.texts.end());
  nodes[node].erase(values.attribute);
  if (!values.empty()) nodes[node][values.attribute] = values;
}

std::vector<AttributeValues> NaiveAttributes::Of(const std::string& node) const {
  std::vector<AttributeValues> all;
  if (!nodes.contains(node)) return all;
  for (const auto& [name, values] : nodes.at(node)) all.push_back(values);
  return all;
}

AttributeValues NaiveAttributes::Of(const std::string& node, const std::string& attribute) const {
  return nodes.contains(node) && nodes.at(node).contains(attribute) ? nodes.at(node).at(attribute)
                                                                    : AttributeValues();
}

bool NaiveAttributes::Passes(const std::string& node, const Condition& condition,
                             const std::string& user, Time now) const {
  const AttributeValues own = Of(node, condition.attribute);
  const auto is_within = [&](const std::optional<Condition::Bound>& end, double sign) {
    return !end || sign * *own.number > sign * end->value ||
           (end->included && *own.number == end->value);
  };
  switch (condition.test) {
    case Condition::Test::kOneOf:
      return HasAny(own, condition.texts, condition.numbers);
    case Condition::Test::kNoneOf:
      return !HasAny(own, condition.texts, condition.numbers);
    case Condition::Test::kRange:
      return own.number && is_within(condition.lower, 1) && is_within(condition.upper, -1);
    case Condition::Test::kWithin:
      return own.number && now - *own.number <= condition.seconds;
    case Condition::Test::kSameAsUser:
      break;
  }
  const AttributeValues users = Of(user, condition.attribute);
  return HasAny(own, users.texts, {}) || (own.number && own.number == users.number);
}

const std::vector<AttributeValues>& RandomAttributeKinds() {
  static const std::vector<AttributeValues> kinds = {{"language"},
                                                     {"tenant"},
                                                     {"tags"},
                                                     {"score", AttributeKind::kNumber},
                                                     {"seen", AttributeKind::kTime}};
  return kinds;
}

AttributeValues RandomValues(std::mt19937& random, const AttributeValues& kind, Time now) {
  AttributeValues values = kind;
  if (random() % 10 == 0) return values;
  if (kind.kind != AttributeKind::kText) {
    values.number = RandomNumber(random, kind.kind, now);
    return values;
  }
  values.texts.resize(kind.attribute == "tags" ? 1 + random() % 4 : 1);
  for (std::string& text : values.texts) text = RandomText(random, kind.attribute);
  return values;
}

Condition RandomCondition(std::mt19937& random, Time now) {
  const AttributeValues& kind = RandomAttributeKinds()[random() % RandomAttributeKinds().size()];
  const bool is_text = kind.kind == AttributeKind::kText;
  Condition condition{kind.attribute};
  const uint32_t choice = random() % (is_text ? 3 : 6);
  if (choice == 0) {
    condition.test = Condition::Test::kSameAsUser;
  } else if (choice < 3) {
    condition.test = choice == 1 ? Condition::Test::kOneOf : Condition::Test::kNoneOf;
    condition.kind = kind.kind;
    for (uint32_t count = 1 + random() % (choice == 1 ? 3 : 20); count > 0; --count) {
      is_text ? condition.texts.push_back(RandomText(random, kind.attribute))
              : condition.numbers.push_back(RandomNumber(random, kind.kind, now));
    }
  } else if (choice == 3 && kind.kind == AttributeKind::kTime) {
    condition.test = Condition::Test::kWithin;
    condition.seconds = (1 + Skewed(random, 20)) * kDay;
  } else {
    condition.test = Condition::Test::kRange;
    const uint32_t ends = 1 + random() % 3;
    if ((ends & 1) != 0)
      condition.lower = {RandomNumber(random, kind.kind, now), random() % 2 == 0};
    if ((ends & 2) != 0)
      condition.upper = {RandomNumber(random, kind.kind, now), random() % 2 == 0};
  }
  return condition;
}

}  // namespace linkrec
