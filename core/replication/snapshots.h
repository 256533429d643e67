#pragma once

#include "core/engine/sequencer.h"
#include "core/replication/lease.h"
#include "core/replication/log.h"

namespace linkrec {

// The snapshots of a log, from which replicas start. Two are kept, and the log is trimmed behind
// the older one. The log must outlive this.
class Snapshots {
 public:
  Snapshots(Log& log, EngineParts state)
      : log_(log), state_(std::move(state)), lease_(log, "snapshot-lease") {}

  // Offers a store that has never been a replica's. If the log has no contents yet, the store's
  // become them. Returns the mark of the log's start if the store holds exactly what the log
  // started with.
  absl::StatusOr<std::optional<LogMark>> Offer(const Log::Extent& extent);

  // Whether there is a snapshot at that position or later.
  absl::StatusOr<bool> Reach(const std::string& identity, uint64_t position);
  // Replaces the store's contents by those of such a snapshot.
  absl::Status Install(const std::string& identity, uint64_t least_position);

  // Makes a snapshot once the last is `entries` entries or a day old, or is missing, unless another
  // replica is making one. Also goes on with deleting what the snapshots have made needless. Only
  // one thread may call it, on a replica that is up to date. `advance` puts an entry that changes
  // nothing into the log, and applies it.
  absl::Status MakeIfDue(uint64_t entries, absl::FunctionRef<absl::Status()> advance);

 private:
  struct Snapshot {
    std::string object;  // empty for none
    uint64_t position = 0;
    uint64_t time = 0;
  };
  // The value "snapshots-<identity>": its fields in this order, as varints and strings.
  struct Record {
    std::string first_digest;
    std::array<Snapshot, 2> kept;  // The newer one comes first.
    // The log had this format at the newer snapshot. A value of format 1 ends before this field.
    uint64_t format = 1;
    // This is the version that the log gives the value, and is not stored in it.
    uint64_t version = 0;
  };

  absl::StatusOr<Record> ReadRecord(const std::string& identity);
  // Stores the snapshot, reads it back, and only then puts it first in the record.
  absl::Status Publish(const StoreSnapshot& snapshot, Record& record);
  absl::StatusOr<bool> IsDue(const Record& record, uint64_t entries, bool check_it_exists);
  absl::Status Make(const std::string& identity, Record& record);
  absl::Status Tidy(const std::string& identity, const Record& record);
  absl::Status DeleteOldObjects(const Record& record);

  Log& log_;
  const EngineParts state_;
  Lease lease_;
  uint64_t calls_ = 0;
  std::string prepared_for_;    // the newest snapshot for which Tidy has only trimming left to do
  std::string offered_digest_;  // a store does not change until it has joined a log
};

}  // namespace linkrec
