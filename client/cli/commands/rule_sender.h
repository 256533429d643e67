#pragma once

#include "client/cli/command_line.h"
#include "client/cli/commands/held_rows.h"

namespace linkrec {

// Returns true for the kinds of rule that name two nodes.
bool IsAboutTwo(v1::RuleKind kind);

// Sends changes of rules in writes of 10,000, and adds up the answers.
class RuleSender {
 public:
  // The changes that a file gives are skipped if they name one id twice, as in an import.
  RuleSender(const Session& session, bool from_file)
      : session_(session),
        from_file_(from_file),
        request_(session.NewRequest<v1::WriteRulesRequest>()) {}

  // Adds a change like `usual` for the row's source. The row's target is the other node, the reason
  // for hiding or the blocked value, and its time is when the rule ends.
  absl::Status Add(const v1::RuleChange& usual, const HeldRows::Row& row);

  // Sends the rest, and prints the result with its notes.
  absl::Status Finish();

 private:
  absl::Status Send();

  const Session& session_;
  const bool from_file_;
  v1::WriteRulesRequest request_;
  bool undoes_ = false;
  uint64_t sent_ = 0;
  uint64_t own_ = 0;
  uint64_t changed_ = 0;
  uint64_t with_unknown_ = 0;
  uint64_t with_erased_ = 0;
  uint64_t still_hidden_ = 0;
  std::string first_unknown_;
  Cell revision_;
};

}  // namespace linkrec
