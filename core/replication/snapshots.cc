#include "core/replication/snapshots.h"

#include <algorithm>
#include <ctime>
#include <limits>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/replication/digest.h"
#include "core/replication/trimmed_entries.h"

namespace linkrec {
namespace {

// A snapshot is made after this many seconds at the latest, so that what is deleted leaves a quiet
// log too.
constexpr uint64_t kLongestAge = 86'400;
// This is far longer than it takes from storing an object to naming it in the log or the record.
constexpr std::chrono::hours kObjectGrace(1);

// Only one call of MakeIfDue in this many checks that the newest snapshot is still there.
constexpr uint64_t kCallsBetweenChecks = 10;

constexpr char kObjectPrefix[] = "snapshot-";

std::string KeyOf(const std::string& identity) { return "snapshots-" + identity; }

}  // namespace

absl::StatusOr<Snapshots::Record> Snapshots::ReadRecord(const std::string& identity) {
  LINKREC_ASSIGN_OR_RETURN(const Log::Value value, log_.GetValue(KeyOf(identity)));
  ByteReader reader(value.bytes);
  Record record{.first_digest = std::string(reader.String()), .version = value.version};
  for (Snapshot& snapshot : record.kept)
    snapshot = {std::string(reader.String()), reader.Varint(), reader.Varint()};
  if (reader.remaining() > 0) record.format = reader.Varint();
  if (!reader.ok() && !value.bytes.empty()) {
    return Error(Reason::kLogMismatch,
                 "the log's list of snapshots is damaged; delete the key {} from the key-value "
                 "bucket in NATS, and a replica that is up to date makes it again",
                 KeyOf(identity));
  }
  return record;
}

absl::Status Snapshots::Publish(const StoreSnapshot& snapshot, Record& record) {
  const Snapshot made{fmt::format("{}{}-{}", kObjectPrefix, snapshot.mark.position, RandomName()),
                      snapshot.mark.position, static_cast<uint64_t>(std::time(nullptr))};
  LINKREC_RETURN_IF_ERROR(log_.PutObject(made.object, snapshot.bytes));
  LINKREC_RETURN_IF_ERROR(log_.GetObject(made.object).status());
  record.kept = {made, record.kept[0]};
  std::string bytes;
  PutString(bytes, record.first_digest);
  for (const auto& [object, position, time] : record.kept) {
    PutString(bytes, object);
    PutVarint(bytes, position);
    PutVarint(bytes, time);
  }
  PutVarint(bytes, record.format = snapshot.mark.format);
  return log_.SwapValue(KeyOf(snapshot.mark.identity), {bytes, record.version}).status();
}

absl::StatusOr<std::optional<LogMark>> Snapshots::Offer(const Log::Extent& extent) {
  if (offered_digest_.empty()) {
    LINKREC_ASSIGN_OR_RETURN(offered_digest_, DigestOf(state_.Pin()));
  }
  LINKREC_ASSIGN_OR_RETURN(Record record, ReadRecord(extent.identity));
  if (!record.kept[0].object.empty() || extent.last > 0) {
    if (record.first_digest != offered_digest_) return std::nullopt;
    return LogMark{.identity = extent.identity, .format = record.format};
  }
  record.first_digest = offered_digest_;
  const LogMark start{.identity = extent.identity, .format = kLogFormat};
  LINKREC_ASSIGN_OR_RETURN(const StoreSnapshot snapshot, state_.store.Snapshot(start));
  LINKREC_RETURN_IF_ERROR(Publish(snapshot, record));
  state_.log(Severity::kInfo,
             fmt::format("started the log, at revision {}", state_.committer.Current()->revision));
  return start;
}

absl::StatusOr<bool> Snapshots::Reach(const std::string& identity, uint64_t position) {
  LINKREC_ASSIGN_OR_RETURN(const Record record, ReadRecord(identity));
  return record.kept[0].position >= position;
}

absl::Status Snapshots::Install(const std::string& identity, uint64_t least_position) {
  LINKREC_ASSIGN_OR_RETURN(const Record record, ReadRecord(identity));
  for (const Snapshot& snapshot : record.kept) {
    if (snapshot.object.empty() || snapshot.position < least_position) break;
    const absl::StatusOr<std::string> bytes = log_.GetObject(snapshot.object);
    if (absl::IsNotFound(bytes.status())) continue;
    LINKREC_RETURN_IF_ERROR(bytes.status());
    LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> faults, state_.shelf.LoadAll([&] {
      return state_.committer.Install(*bytes);
    }));
    for (const std::string& fault : faults) state_.log(Severity::kError, fault);
    state_.log(Severity::kInfo,
               fmt::format("installed the snapshot of position {}", snapshot.position));
    return absl::OkStatus();
  }
  return absl::NotFoundError("the log has no sound snapshot that is late enough");
}

absl::StatusOr<bool> Snapshots::IsDue(const Record& record, uint64_t entries,
                                      bool check_it_exists) {
  const Snapshot& last = record.kept[0];
  const uint64_t position = state_.committer.Current()->log.position;
  if (position < last.position) return false;
  if (position >= last.position + entries ||
      last.time + kLongestAge < static_cast<uint64_t>(std::time(nullptr)))
    return true;
  if (!check_it_exists) return false;
  LINKREC_ASSIGN_OR_RETURN(const std::vector<Log::Object> objects, log_.ListObjects());
  return std::ranges::count(objects, last.object, &Log::Object::name) == 0;
}

absl::Status Snapshots::MakeIfDue(uint64_t entries, absl::FunctionRef<absl::Status()> advance) {
  const std::string identity = state_.committer.Current()->log.identity;
  const bool check_it_exists = ++calls_ % kCallsBetweenChecks == 0;
  LINKREC_ASSIGN_OR_RETURN(Record record, ReadRecord(identity));
  LINKREC_ASSIGN_OR_RETURN(const Log::Extent extent, log_.GetExtent());
  const bool untidy = extent.identity == identity && extent.first < record.kept[1].position;
  // More entries are no reason for a snapshot until the last trim is done, which it would starve.
  if (untidy) entries = std::numeric_limits<int64_t>::max();
  LINKREC_ASSIGN_OR_RETURN(bool due, IsDue(record, entries, check_it_exists));
  if (!due && !untidy) return absl::OkStatus();
  const auto tend = [&](const Progress&) -> absl::Status {
    LINKREC_ASSIGN_OR_RETURN(record, ReadRecord(identity));
    LINKREC_ASSIGN_OR_RETURN(due, IsDue(record, entries, check_it_exists));
    if (due) {
      // The entry at a snapshot's position outlasts the others, so it should name no node.
      LINKREC_RETURN_IF_ERROR(advance());
      LINKREC_RETURN_IF_ERROR(Make(identity, record));
    }
    return Tidy(identity, record);
  };
  return lease_.TryToHold({}, tend).value_or(absl::OkStatus());
}

absl::Status Snapshots::Make(const std::string& identity, Record& record) {
  LINKREC_ASSIGN_OR_RETURN(const StoreSnapshot snapshot, state_.store.Snapshot());
  if (snapshot.mark.identity != identity) {
    return Error(
        Reason::kStorageFailed,
        "this replica's store has lost its place in the log; restart it on an empty folder");
  }
  LINKREC_RETURN_IF_ERROR(Publish(snapshot, record));
  state_.log(Severity::kInfo,
             fmt::format("made a snapshot of position {}", snapshot.mark.position));
  return absl::OkStatus();
}

// Trimming comes last, so that any replica can tell from the log that something is left to do.
absl::Status Snapshots::Tidy(const std::string& identity, const Record& record) {
  const uint64_t first_kept = record.kept[1].position;
  if (record.kept[0].object != prepared_for_) {
    LINKREC_RETURN_IF_ERROR(DeleteOldObjects(record));
    LINKREC_RETURN_IF_ERROR(PrepareToTrim(log_, identity, first_kept));
    prepared_for_ = record.kept[0].object;
  }
  return log_.Trim(first_kept);
}

absl::Status Snapshots::DeleteOldObjects(const Record& record) {
  LINKREC_ASSIGN_OR_RETURN(const std::vector<Log::Object> objects, log_.ListObjects());
  const auto newer = std::ranges::find(objects, record.kept[0].object, &Log::Object::name);
  const auto older = std::ranges::find(objects, record.kept[1].object, &Log::Object::name);
  for (auto object = objects.begin(); object != objects.end(); ++object) {
    if (object == newer || object == older || IsAboutTrimmedEntries(*object)) continue;
    const bool displaced = object->name.starts_with(kObjectPrefix) && newer != objects.end() &&
                           object->time < newer->time;
    if (displaced || (older != objects.end() && object->time < older->time - kObjectGrace))
      LINKREC_RETURN_IF_ERROR(log_.DeleteObject(object->name));
  }
  return absl::OkStatus();
}

}  // namespace linkrec
