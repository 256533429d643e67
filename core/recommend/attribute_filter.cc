#include "core/recommend/attribute_filter.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace linkrec {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Returns the last value that the bound lets through. `open` is what no bound stands for.
double EndOf(const std::optional<Condition::Bound>& bound, double open) {
  if (!bound) return open;
  return bound->included ? bound->value : std::nextafter(bound->value, -open);
}

}  // namespace

void AttributeFilter::Add(const Attributes& attributes, const Condition& condition, NodeId user,
                          Time now) {
  const Attribute* attribute = attributes.Find(condition.attribute);
  const auto add_range = [&](double least, double most) {
    tests_.push_back({.attribute = attribute, .intervals = {{least, most}}});
  };
  switch (condition.test) {
    case Condition::Test::kOneOf:
    case Condition::Test::kNoneOf:
      return AddValues(*attribute, condition.test == Condition::Test::kNoneOf, condition.texts,
                       condition.numbers);
    case Condition::Test::kRange:
      return add_range(EndOf(condition.lower, -kInfinity), EndOf(condition.upper, kInfinity));
    case Condition::Test::kWithin:
      return add_range(static_cast<double>(now) - condition.seconds, kInfinity);
    case Condition::Test::kSameAsUser:
      if (const std::optional<double> own = attribute->numbers.Of(user))
        return add_range(*own, *own);
      tests_.push_back({.attribute = attribute, .ids = attribute->texts.IdsOf(user)});
  }
}

void AttributeFilter::AddValues(const Attribute& attribute, bool negated,
                                std::span<const std::string> texts,
                                std::span<const double> numbers) {
  Test& test = tests_.emplace_back(Test{&attribute, negated});
  for (const std::string& text : texts) {
    if (const TextId id = attribute.texts.Find(text); id != kNoText) test.ids.push_back(id);
  }
  for (const double number : numbers) test.intervals.push_back({number, number});
  std::ranges::sort(test.ids);
  std::ranges::sort(test.intervals, {}, &Interval::most);
}

void AttributeFilter::AddBlockedValues(const Attributes& attributes, NodeId user) {
  for (size_t slot = 0; slot < attributes.slot_count(); ++slot) {
    const Attribute* attribute = attributes.At(slot);
    if (attribute != nullptr && attribute->blocked.Count(user) > 0)
      AddValues(*attribute, /*negated=*/true, attribute->blocked.TextsOf(user), {});
  }
}

void AttributeFilter::AppendPassing(std::span<const NodeId> nodes,
                                    std::vector<NodeId>& passing) const {
  constexpr size_t kAhead = 16;
  const size_t first = passing.size();
  passing.insert(passing.end(), nodes.begin(), nodes.end());
  for (const Test& test : tests_) {
    size_t kept = first;
    for (size_t i = first; i < passing.size(); ++i) {
      if (i + kAhead < passing.size()) {
        test.attribute->texts.Prefetch(passing[i + kAhead]);
        test.attribute->numbers.Prefetch(passing[i + kAhead]);
      }
      if (test.Matches(passing[i]) != test.negated) passing[kept++] = passing[i];
    }
    passing.resize(kept);
  }
}

std::optional<IndexedNodes> AttributeFilter::Narrowest() const {
  std::optional<IndexedNodes> narrowest;
  for (const Test& test : tests_) {
    if (test.negated) continue;
    IndexedNodes nodes;
    const auto is_narrower = [&] { return !narrowest || nodes.size < narrowest->size; };
    const auto add = [&](const NeighborList& set) {
      // Several values may lie in one set of the index.
      if (!nodes.sets.empty() && nodes.sets.back() == &set) return true;
      nodes.sets.push_back(&set);
      nodes.size += set.size();
      return is_narrower();
    };
    for (const TextId id : test.ids) add(test.attribute->texts.Holders(id));
    for (const auto& [least, most] : test.intervals)
      test.attribute->numbers.ForEachSetIn(least, most, add);
    if (is_narrower()) narrowest = std::move(nodes);
  }
  return narrowest;
}

}  // namespace linkrec
