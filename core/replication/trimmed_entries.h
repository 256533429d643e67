#pragma once

// What is remembered of entries once they are trimmed, so that a replica which comes back late can
// still tell whether the log had its last one. Each trimming leaves an object
// "trimmed-<log>-<first>-<end>-<random>" with four bytes of each entry's fingerprint,
// most significant first, or zeros for one that was missing.

#include "core/graph/catalog.h"
#include "core/replication/log.h"

namespace linkrec {

uint64_t FingerprintOf(std::string_view entry);

bool IsAboutTrimmedEntries(const Log::Object& object);

// Remembers the entries before that position, and deletes the objects that they name. Does nothing
// the second time. Only the latest hundred trimmings are remembered.
absl::Status PrepareToTrim(Log& log, const std::string& identity, uint64_t first_kept);

// Whether the log is remembered to have had another entry at the mark.
absl::StatusOr<bool> HadAnotherEntry(Log& log, const LogMark& mark);

}  // namespace linkrec
