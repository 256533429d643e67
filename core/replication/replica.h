#pragma once

#include <memory>

#include "core/engine/sequencer.h"
#include "core/replication/log.h"

namespace linkrec {

// The sequencer of a replica: each change is appended to the log, and answered once this replica
// has applied it from there. A snapshot is made after each `snapshot_entries` entries.
std::unique_ptr<Sequencer> MakeReplica(std::shared_ptr<Log> log, const EngineParts& state,
                                       uint64_t snapshot_entries);

}  // namespace linkrec
