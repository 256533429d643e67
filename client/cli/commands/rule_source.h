#pragma once

#include <functional>
#include <optional>

#include "client/cli/commands/held_rows.h"
#include "linkrec/v1/rule_service.pb.h"

namespace linkrec {

// Returns true for the kinds of rule that name two nodes.
bool IsAboutTwo(v1::RuleKind kind);

// Turns rows into rules. A row's source is the rule's node. Its target is the other node, the
// reason for hiding or the blocked value, and its time is when the rule ends.
class RuleSource {
 public:
  // `usual` gives what the rows do not say, and is called once for each, in order. The rows of a
  // file are skipped if they name one id twice, as in an import.
  RuleSource(HeldRows rows, bool from_file, std::function<v1::Rule()> usual)
      : rows_(std::move(rows)), from_file_(from_file), usual_(std::move(usual)) {}

  // Returns the next rule. At the end it returns nothing, and notes how many rows it has skipped.
  std::optional<v1::Rule> Next();

 private:
  HeldRows rows_;
  bool from_file_;
  std::function<v1::Rule()> usual_;
  uint64_t skipped_ = 0;
};

}  // namespace linkrec
