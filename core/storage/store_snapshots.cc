// The parts of Store that copy all of it at once.
//
// A snapshot is the format version as a varint, and then for each record its key and its value,
// each with its length in front.

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/storage/database.h"
#include "core/storage/records.h"
#include "core/storage/store.h"

namespace linkrec {

absl::StatusOr<StoreSnapshot> Store::Snapshot(const std::optional<LogMark>& mark) const {
  const std::shared_lock lock(db_mutex_);
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  std::vector<rocksdb::Iterator*> opened;
  LINKREC_RETURN_IF_ERROR(StatusOf(
      (*db_)->NewIterators(options, {(*db_)->DefaultColumnFamily(), db_->models()}, &opened)));
  const std::vector<std::unique_ptr<rocksdb::Iterator>> cursors(opened.begin(), opened.end());

  StoreSnapshot snapshot;
  PutVarint(snapshot.bytes, records::kFormatVersion);
  const auto add = [&](std::string_view key, std::string_view value) {
    if (key == records::kLogKey) snapshot.mark = records::DecodeLogMark(value).value_or(LogMark());
    PutString(snapshot.bytes, key);
    PutString(snapshot.bytes, value);
  };
  for (const auto& cursor : cursors) {
    for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next())
      add(cursor->key().ToStringView(), cursor->value().ToStringView());
    LINKREC_RETURN_IF_ERROR(StatusOf(cursor->status()));
  }
  if (mark) add(records::kLogKey, records::EncodeLogMark(*mark));
  return snapshot;
}

absl::Status Store::Install(std::string_view snapshot, const Catalog& before) {
  ByteReader reader(snapshot);
  if (reader.Varint() != records::kFormatVersion) {
    return Error(Reason::kLogMismatch, "the log's snapshot is from another version of linkrecd");
  }
  const std::shared_lock lock(db_mutex_);
  const std::lock_guard marking(purge_marks_mutex_);
  rocksdb::WriteBatch batch;
  batch.DeleteRange(records::GraphPrefix(0), std::string(1, records::kGraphPrefix + 1));
  batch.DeleteRange(db_->models(), records::ModelsPrefix(0),
                    std::string(1, records::kModelsPrefix + 1));
  // Nodes or graphs may have been deleted in the entries that are skipped.
  std::string revision;
  PutVarint(revision, before.revision);
  for (const auto& [name, entry] : before.graphs) batch.Put(records::PurgeKey(entry.key), revision);
  while (reader.remaining() > 0 && reader.ok()) {
    const std::string_view key = reader.String();
    batch.Put(
        key.starts_with(records::kModelsPrefix) ? db_->models() : (*db_)->DefaultColumnFamily(),
        key, reader.String());
  }
  if (!reader.ok()) return Error(Reason::kLogMismatch, "the log's snapshot is cut short");
  return Write(batch);
}

}  // namespace linkrec
