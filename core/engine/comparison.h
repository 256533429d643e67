// Finds the edits that make parts of a graph equal to a snapshot of the application's data.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/engine/attribute_commands.h"
#include "core/graph/catalog.h"

namespace linkrec {

// The next two are as in sync_service.proto.
struct RuleScope {
  bool Has(const RuleEdit& rule) const;
  bool Overlaps(const RuleScope& other) const;

  RuleKind kind = RuleKind::kBlocked;
  std::optional<std::string> reason;
  std::string attribute;
};

struct Scope {
  bool links = false;
  std::vector<RuleScope> rules;
  // Their names differ, and there are at most kMaxAttributes.
  std::vector<AttributeDefinition> attributes;
  bool accounts = false;
};

// What the graph should hold. All of it lies within the scope, and no edit removes or undoes.
struct Wanted {
  Scope scope;
  Batch links;
  std::vector<RuleEdit> rules;
  std::vector<AttributeEdit> attributes;
  NameTable accounts;
  bool may_suggest_again = false;
};

struct Difference {
  // See v1.PartDifference.
  struct Counts {
    uint64_t had = 0;
    uint64_t added = 0;
    uint64_t removed = 0;
    uint64_t changed = 0;
    uint64_t kept = 0;
    uint64_t skipped = 0;
  };

  // These are to be applied in this order.
  std::vector<AttributeDefinition> definitions;
  std::vector<std::string> freed;
  std::vector<AttributeEdit> attributes;
  Batch links;
  std::vector<RuleEdit> rules;
  std::vector<std::string> deleted;

  // The vectors are in the order of the scope's.
  Counts of_links;
  std::vector<Counts> of_rules;
  std::vector<Counts> of_attributes;
  Counts of_accounts;
};

// Leaves out what `recent` has written. Fails if an attribute is of the wrong kind, or a node has
// one twice. Its time and memory grow with what is wanted and with what the graph has of the scope.
absl::StatusOr<Difference> Compare(const CatalogEntry& entry, Wanted wanted,
                                   const RecentWrites& recent, Time now);

}  // namespace linkrec
