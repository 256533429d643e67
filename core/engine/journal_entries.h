// What commands put into a graph's journal, and take out of it.

#pragma once

#include <vector>

#include "core/engine/draft.h"

namespace linkrec {

struct JournalEntries {
  std::vector<Topic> topics;
  // A large import is not noted link by link, which would cost time and push all else out.
  bool are_too_many = false;
};

// To be called before the command is applied. What names an erased id is left out.
JournalEntries EntriesFor(const Catalog& catalog, const internal::Command& command,
                          const Batch& links);

// To be called after the command has been applied. It also erases the ids that it has deleted.
void KeepJournal(Draft& draft, const internal::Command& command, const JournalEntries& entries);

// Returns the graph's writes after that revision.
absl::StatusOr<RecentWrites> WritesAfter(const CatalogEntry& entry, Revision revision);

}  // namespace linkrec
