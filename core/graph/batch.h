#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/attributes.h"
#include "core/graph/name_table.h"
#include "core/graph/rules.h"
#include "core/graph/types.h"

namespace linkrec {

// Adds and removes by name, to be applied in order and as a whole. A batch holds everything that
// decides its effect, so the same batches in the same order always give the same graph.
// The names are valid ids, and the two ends of an added link differ.
struct Batch {
  void Add(std::string_view source, std::string_view target, Time time = kNoTime) {
    edits.push_back({names.Intern(source), names.Intern(target), time});
  }
  void Remove(std::string_view source, std::string_view target, bool may_suggest_again) {
    Add(source, target, may_suggest_again ? LinkEdit::kRemoval : LinkEdit::kUnfollow);
  }

  NameTable names;
  std::vector<LinkEdit> edits;  // in the numbers of `names`, not a graph's
};

// Sets or undoes one rule. The names are valid ids, and differ.
struct RuleEdit {
  RuleKind kind = RuleKind::kDismissed;
  std::string node;
  std::string other;  // empty unless the kind is one of kPairRules
  Time until = kNoTime;
  bool undo = false;
  std::string text;  // the reason for kHidden, which may be empty, or the value that is blocked
  std::string attribute;  // for kBlockedValue, a text attribute that the graph has
};

// Replaces some of a node's attributes. The name is a valid id.
struct AttributeEdit {
  bool sets_a_value() const { return !std::ranges::all_of(attributes, &AttributeValues::empty); }

  std::string node;
  std::vector<AttributeValues> attributes;
};

// What the edits of a batch did; the four add up to its size. Any edit of a rule or an attribute
// that changed something counts as added.
struct EditCounts {
  bool operator==(const EditCounts&) const = default;

  uint64_t added = 0;
  uint64_t removed = 0;
  uint64_t unchanged = 0;  // adds of a link that was there, removes of one that was not
  uint64_t skipped = 0;    // edits that named an erased id
};

}  // namespace linkrec
