// The parts of Store that copy all of it at once.
//
// A snapshot is the format version as a varint, and then for each record its key and its value,
// each with its length in front. The checksum is left out, as each store keeps its own.

#include <algorithm>
#include <ctime>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/storage/database.h"
#include "core/storage/paged_records.h"
#include "core/storage/records.h"
#include "core/storage/store.h"
#include "core/storage/store_reader.h"

namespace linkrec {

absl::StatusOr<StoreSnapshot> Store::Snapshot(const std::optional<LogMark>& mark) const {
  const ReaderLock lock(db_mutex_);
  LINKREC_ASSIGN_OR_RETURN(std::vector<Cursor> cursors, db_->ScanAll());
  StoreSnapshot snapshot;
  PutVarint(snapshot.bytes, kStoreFormat);
  const auto add = [&](std::string_view key, std::string_view value) {
    if (key == records::kChecksumKey) return;
    if (key == records::kLogKey) snapshot.mark = records::DecodeLogMark(value).value_or(LogMark());
    PutString(snapshot.bytes, key);
    PutString(snapshot.bytes, value);
  };
  for (Cursor& cursor : cursors) {
    for (cursor.Seek(""); cursor.IsAt(); cursor.Next()) add(cursor.key(), cursor.value());
    LINKREC_RETURN_IF_ERROR(NoteFault(cursor.status()));
  }
  if (mark) add(records::kLogKey, records::EncodeLogMark(*mark));
  return snapshot;
}

absl::StatusOr<Catalog> Store::Install(std::string_view snapshot, const Catalog& before) {
  ByteReader reader(snapshot);
  if (!IsReadableFormat(reader.Varint())) {
    return Error(Reason::kLogMismatch, "the log's snapshot is from a later version of linkrecd");
  }
  // No other write may come between the batch and its inventory.
  const WriterLock lock(db_mutex_);
  std::optional<RecordBatch> batch(std::in_place, *db_);
  batch->DeleteRange(records::GraphPrefix(0), std::string(1, records::kGraphPrefix + 1));
  batch->DeleteRange(records::ModelsPrefix(0), std::string(1, records::kModelsPrefix + 1));
  batch->DeleteRange(std::string{records::kReceiptPrefix},
                     std::string{records::kReceiptPrefix + 1});
  // Nodes or graphs may have been deleted in the entries that are skipped.
  PendingErasures erasures = pending_erasures();
  const records::PendingErasure from_now{before.revision, std::time(nullptr)};
  for (const auto& [name, entry] : before.graphs) erasures.try_emplace(entry.key, from_now);
  while (reader.remaining() > 0 && reader.ok()) {
    const std::string_view key = reader.String();
    const std::string_view value = reader.String();
    if (key.starts_with(records::kErasurePrefix)) {
      const records::PendingErasure theirs = records::DecodePendingErasure(value);
      records::PendingErasure& own =
          erasures.try_emplace(records::GraphOfKey(key), theirs).first->second;
      own = {std::max(own.revision, theirs.revision), std::min(own.since, theirs.since),
             std::max(own.nodes, theirs.nodes)};
    } else {
      batch->Put(key, value);
    }
  }
  if (!reader.ok()) return Error(Reason::kLogMismatch, "the log's snapshot is cut short");
  for (const auto& [graph, pending] : erasures)
    batch->Put(records::ErasureKey(graph), records::EncodePendingErasure(pending));

  const MutexLock writing(write_mutex_);
  // What the snapshot holds is only known once it has been read back.
  const bool was_current = std::exchange(inventory_is_current_, false);
  if (absl::Status written = Write(*batch, [](Inventory&) {}); !written.ok()) {
    if (!in_doubt_) inventory_is_current_ = was_current;
    return written;
  }
  batch.emplace(*db_);
  absl::StatusOr<StoreContents> contents = ReadContents(*db_);
  if (!contents.ok()) return NoteFault(contents.status());
  LINKREC_RETURN_IF_ERROR(NoteFault(LoadPendingErasures()));
  contents->inventory.set_writes(inventory_.writes());
  inventory_ = std::move(contents->inventory);
  inventory_is_current_ = true;
  // This only stores the checksum, which the next write does too.
  Write(*batch, [](Inventory&) {}).IgnoreError();
  return std::move(contents->catalog);
}

}  // namespace linkrec
