#pragma once

#include "client/cli/command_line.h"

namespace linkrec {

// Conditions on attributes, for `recommend`, `explain`, `similar` and `policy set`.
struct ConditionFlags {
  using Conditions = google::protobuf::RepeatedPtrField<v1::Condition>;

  void Declare(CommandSpec& command);
  bool empty() const { return where.empty() && same.empty() && within.empty(); }

  // Unless there are no conditions, this asks the server for the kinds of the attributes.
  absl::Status AddTo(Conditions& conditions, const Session& session) const;

  std::vector<std::string> where;
  std::vector<std::string> same;
  std::vector<std::string> within;
};

// Reads a duration such as "90d". An error names the flag.
absl::StatusOr<uint64_t> SecondsIn(std::string_view flag, const std::string& text);

// Returns the seconds as --within takes them, in the largest unit that fits, such as "90d".
std::string DurationInWords(uint64_t seconds);

}  // namespace linkrec
