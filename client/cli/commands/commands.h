// The commands of `linkrec`, a file to a group, and what the groups share.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "client/cli/command_line.h"
#include "client/files/cell_values.h"
#include "core/base/text.h"

namespace linkrec {

void DeclareListCommands(CommandSpec& root);   // recommend, similar
void DeclareQueryCommands(CommandSpec& root);  // predict, node
void DeclareRuleCommands(
    CommandSpec& root);  // dismiss, block, hide, unfollowed, rules, delete-node
void DeclareWriteCommands(CommandSpec& root);     // add, remove
void DeclareTransferCommands(CommandSpec& root);  // import, export
void DeclareGraphCommands(CommandSpec& root);     // stats, graphs, health
void DeclareModelCommands(CommandSpec& root);     // train, models, jobs
void DeclareAnalysisCommands(CommandSpec& root);  // evaluate, describe
void DeclareBackupCommands(CommandSpec& root);
void DeclareReplicaCommand(CommandSpec& root);
void DeclareBenchCommand(CommandSpec& root);
void DeclareGenerateCommand(CommandSpec& root);

inline absl::StatusOr<int64_t> TimeOfFlag(std::string_view flag, const std::string& text) {
  absl::StatusOr<int64_t> time = ParseTime(text);
  if (time.ok()) return time;
  return Error(Reason::kInvalidField,
               "{}: {} is not clearly Unix time or a date; write it like 2024-05-17", flag,
               Quoted(text));
}

// Ids are checked before they are sent, because Protobuf cannot carry one that is not UTF-8.
inline absl::Status CheckIds(const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    if (const char* fault = IdFault(id)) {
      return Error(Reason::kInvalidId, "the id {} {}", Quoted(id), fault);
    }
  }
  return absl::OkStatus();
}

// A misspelt --graph would otherwise go unnoticed.
inline void NoteIfCreated(const Session& session, const auto& response) {
  if (response.created_graph()) Note(fmt::format("created the graph {}", Quoted(session.graph)));
}

// An enum value as the command line spells it: SCORER_PI_ALL is "pi-all".
template <typename Enum>
std::string WordFor(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  if (known == nullptr) return std::to_string(value);
  const std::string& unspecified = known->type()->value(0)->name();
  std::string word = absl::AsciiStrToLower(known->name().substr(unspecified.rfind('_') + 1));
  std::ranges::replace(word, '_', '-');
  return word;
}

// All values but the unspecified one.
template <typename Enum>
std::vector<std::string> WordsFor() {
  std::vector<std::string> words;
  const auto* type = google::protobuf::GetEnumDescriptor<Enum>();
  for (int i = 1; i < type->value_count(); ++i) {
    words.push_back(WordFor(static_cast<Enum>(type->value(i)->number())));
  }
  return words;
}

// The unspecified value for any other word. The enum's values are numbered without gaps.
template <typename Enum>
Enum EnumFor(std::string_view word) {
  const std::vector<std::string> words = WordsFor<Enum>();
  const auto found = std::ranges::find(words, word);
  return static_cast<Enum>(found == words.end() ? 0 : found - words.begin() + 1);
}

}  // namespace linkrec
