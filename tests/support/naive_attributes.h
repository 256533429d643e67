// The naive twin of Attributes and AttributeFilter, and seeded random input for both.

#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/graph/attributes.h"

namespace linkrec {

struct NaiveAttributes {
  void Set(const std::string& node, AttributeValues values);
  // Returns the node's values in the order of the attributes' names.
  std::vector<AttributeValues> Of(const std::string& node) const;
  AttributeValues Of(const std::string& node, const std::string& attribute) const;
  bool Passes(const std::string& node, const Condition& condition, const std::string& user,
              Time now) const;

  // No entry is empty, and the texts of each ascend.
  std::map<std::string, std::map<std::string, AttributeValues>> nodes;
};

// The random input has the texts "language", "tenant" and "tags", of which the last has several
// values, the number "score" and the time "seen". Some values are far rarer than others, and the
// times are whole days before `now`, less half a day.
const std::vector<AttributeValues>& RandomAttributeKinds();
// About one in ten is empty.
AttributeValues RandomValues(std::mt19937& random, const AttributeValues& kind, Time now);
Condition RandomCondition(std::mt19937& random, Time now);

}  // namespace linkrec
