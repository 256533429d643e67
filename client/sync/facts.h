#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "client/sync/schema.h"
#include "linkrec/v1/sync_service.pb.h"

namespace linkrec::sync {

using Log = std::function<void(const std::string&)>;

// What the rows with one key say, as the queries return it. An empty text stands for NULL.
struct Fact {
  std::string_view node;
  std::string_view other;
  // This is nothing if no row with that key passes the mapping's condition.
  std::optional<std::string_view> value;
};

// Returns the text of the key's column of that index, without any padding that SQL ignores.
std::string_view Unpadded(const BoundMapping& mapping, size_t index, std::string_view text);

v1::AttributeKind KindOfAttribute(const BoundMapping& mapping);

// Turns facts into changes. What a graph cannot hold is left out, since one bad row must not stop
// all others; each kind of such a fault is logged once.
class FactConverter {
 public:
  explicit FactConverter(Log log) : log_(std::move(log)) {}

  // Returns the change that makes the graph agree with the fact, unless its key is no valid one.
  // Ids that SQL finds equal become one: padding goes, and those of the type citext get lower case.
  std::optional<v1::Change> ChangeFor(const BoundMapping& mapping, Fact fact);

 private:
  bool IsValidKey(const BoundMapping& mapping, const Fact& fact);
  std::optional<double> NumberOf(const BoundMapping& mapping, const Fact& fact);
  void SetTexts(const BoundMapping& mapping, const Fact& fact, v1::Values& values);
  void SetValues(const BoundMapping& mapping, const Fact& fact, v1::NodeAttributes& message);
  void SetLink(const BoundMapping& mapping, const Fact& fact, v1::Mutation& message);
  void Complain(const Mapping& mapping, const Fact& fact, const std::string& what);

  Log log_;
  std::set<std::string> complaints_;
};

}  // namespace linkrec::sync
