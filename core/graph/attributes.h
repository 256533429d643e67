#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/graph/condition.h"
#include "core/graph/number_column.h"
#include "core/graph/text_sets.h"

namespace linkrec {

// What one node has for one attribute. Without texts or a number, the kind means nothing.
struct AttributeValues {
  bool operator==(const AttributeValues&) const = default;
  bool empty() const { return texts.empty() && !number; }

  std::string attribute;
  AttributeKind kind = AttributeKind::kText;
  std::vector<std::string> texts;
  std::optional<double> number;
};

// One attribute of a graph, with the values of all nodes.
struct Attribute {
  size_t node_count() const { return texts.node_count() + numbers.node_count(); }
  // Today's numbers and times would tell training what happened after the links that it hides.
  bool may_be_learned() const { return kind == AttributeKind::kText && !filter_only; }
  AttributeValues Of(NodeId node) const {
    return {name, kind, texts.TextsOf(node), numbers.Of(node)};
  }

  std::string name;
  AttributeKind kind = AttributeKind::kText;
  bool filter_only = false;
  bool is_public = false;
  // The kind decides which of these two is used.
  TextSets texts;
  NumberColumn numbers;
  // For each user, the texts whose holders they must not be shown.
  TextSets blocked;
  // This tells the attribute from an earlier one in the same slot. It is not stored.
  uint64_t serial = 0;
};

// All attributes of a graph, and its policy. Each attribute keeps a small number, its slot, until
// it is dropped. Copies share memory, with CowArray's rule for threads.
class Attributes {
 public:
  bool empty() const { return slots_.empty(); }
  size_t size() const;
  // This only ever grows while the graph is in memory.
  uint64_t dropped_count() const { return defined_count_ - size(); }
  size_t slot_count() const { return slots_.size(); }

  // Both return null if there is no such attribute. The result is valid until the next edit.
  const Attribute* At(size_t slot) const {
    return slot < slots_.size() ? slots_[slot].get() : nullptr;
  }
  const Attribute* Find(std::string_view name) const { return At(SlotOf(name)); }
  // Returns them in the order of their names.
  std::vector<const Attribute*> All() const;
  // Returns the node's values, in the order of the attributes' names.
  std::vector<AttributeValues> Of(NodeId node) const;

  bool HasBlockedValues(NodeId node) const;

  // Returns the nodes that have each attribute that may be learned from, added up.
  uint64_t learnable_count() const;
  // Returns those attributes alone, without the policy and the blocked values.
  Attributes Learnable() const;

  // Every suggestion must pass these conditions.
  std::span<const Condition> policy() const;
  // Whether the policy compares that attribute of candidates with the user's.
  bool PolicyCompares(std::string_view name) const;

  // These fail with a message that starts with `field`. The first fails if there is no such
  // attribute, or it is not of the kind that is given.
  absl::StatusOr<const Attribute*> Require(std::string_view field, std::string_view name,
                                           std::optional<AttributeKind> kind = {}) const;
  absl::Status Check(std::string_view field, std::span<const Condition> conditions) const;

  // Returns the attribute for editing. If it is new, it has that kind and the lowest free slot.
  Attribute& Define(std::string_view name, AttributeKind kind);
  // Does the same for one that a store has kept in that slot, which is free.
  Attribute& DefineAt(size_t slot, std::string_view name, AttributeKind kind);
  Attribute& Edit(size_t slot) { return Unshare(slots_[slot]); }
  // The attribute must exist, and the policy must not use it.
  void Drop(std::string_view name);
  // The conditions must have passed Check.
  void SetPolicy(std::vector<Condition> conditions);

  // Replaces the node's values, and returns whether that changed them. Values that are not empty
  // must be of the attribute's kind, and define it if it is new.
  bool Set(NodeId node, const AttributeValues& values);
  // Takes away the node's values, and the values that it has blocked.
  void Clear(NodeId node);
  // Ends a series of edits; see TextSets.
  void Settle();

  // Whether the two have the same attributes in the same slots, with the same marks, and share
  // their policy.
  bool IsDefinedAs(const Attributes& other) const;
  // Visits at least the nodes whose values or blocked values have changed since this was copied
  // from `before`, which may also be empty. They come in any order, and may come again.
  void ForEachEditedNode(const Attributes& before, absl::FunctionRef<void(NodeId)> visit) const;

 private:
  // Returns slot_count() if there is no such attribute.
  size_t SlotOf(std::string_view name) const;

  // A free slot is null, and the last one is not free.
  std::vector<std::shared_ptr<Attribute>> slots_;
  std::shared_ptr<const std::vector<Condition>> policy_;
  uint64_t defined_count_ = 0;
};

// Fails with a message that starts with `field`, unless the two kinds are the same.
absl::Status CheckKind(std::string_view field, std::string_view name, AttributeKind holds,
                       AttributeKind given);

}  // namespace linkrec
