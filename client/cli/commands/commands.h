// The commands of `linkrec` come in groups, each in a file. This is what the groups share.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/cli/command_line.h"
#include "client/cli/output/enum_words.h"
#include "client/files/cell_values.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {

// Each of these declares the commands of one file.
void DeclareListCommands(CommandSpec& root);      // recommend, similar, explain
void DeclareQueryCommands(CommandSpec& root);     // predict, node
void DeclareRuleCommands(CommandSpec& root);      // block, hide and the other rules
void DeclareRuleListing(CommandSpec& root);       // rules
void DeclareNodeCommands(CommandSpec& root);      // merge, delete-node, free-id
void DeclareWriteCommands(CommandSpec& root);     // add, remove
void DeclareTransferCommands(CommandSpec& root);  // import, export
void DeclareGraphCommands(CommandSpec& root);     // stats, graphs, health
void DeclareModelCommands(CommandSpec& root);     // train, models, jobs
void DeclareAnalysisCommands(CommandSpec& root);  // evaluate, describe
void DeclareResultCommands(CommandSpec& root);    // shown, results
void DeclareSyncCommands(CommandSpec& root);      // sync, sources
void DeclareExperimentCommands(CommandSpec& root);
void DeclareAttributeCommands(CommandSpec& root);
void DeclareAttributeTransfers(CommandSpec& attributes);
void DeclarePolicyCommands(CommandSpec& root);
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

inline absl::Status CheckAttributeName(const std::string& name) {
  const char* fault = AttributeNameFault(name);
  if (fault == nullptr) return absl::OkStatus();
  return Error(Reason::kInvalidField, "the attribute name {} {}", Quoted(name), fault);
}

// A misspelt --graph would otherwise go unnoticed.
inline void NoteIfCreated(const Session& session, const auto& response) {
  if (response.created_graph()) Note(fmt::format("created the graph {}", Quoted(session.graph)));
}

// To be called after an older model may have been served.
inline void NoteIfRolledBack(const Session& session) {
  const auto stats = session.client.GetStats(session.NewRequest<v1::GetStatsRequest>());
  if (stats.ok() && stats->rolled_back())
    Note("automatic training is off until you use the newest model again, or run `linkrec train`");
}

inline void NoteIfSkipped(const v1::ReportShownResponse& response) {
  if (response.skipped() == 0) return;
  Note(
      fmt::format("{} of the suggestions could not be recorded: the list is too old, or the user "
                  "or the account has been deleted",
                  response.skipped()));
}

// Prints the result of a write. If the server skipped `with_erased_ids` of its items, which are of
// the kind that `item` names, that count is added to the result and explained in a note.
inline absl::Status PrintWriteResult(const Session& session, Record record,
                                     uint64_t with_erased_ids, std::string_view item) {
  if (with_erased_ids > 0) {
    record.emplace_back("with_erased_ids", with_erased_ids);
    Note(
        fmt::format("skipped {} {}{} the id of a node that was deleted in the last {} days; to use "
                    "such an id again, run `linkrec free-id ID`",
                    with_erased_ids, item, with_erased_ids == 1 ? " that names" : "s that name",
                    kErasedIdDays));
  }
  return PrintRecord(session.FormatOr(), record);
}

}  // namespace linkrec
