// The parts of Store that keep models.

#include "core/base/error.h"
#include "core/storage/database.h"
#include "core/storage/records.h"
#include "core/storage/store.h"

namespace linkrec {
namespace {

// Nothing if there is no such record.
absl::StatusOr<std::optional<std::string>> Read(const Database& db, const std::string& key) {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  std::string value;
  const rocksdb::Status status = db->Get(options, db.models(), key, &value);
  if (status.IsNotFound()) return std::nullopt;
  if (!status.ok()) return Damaged(status.ToString());
  return value;
}

}  // namespace

absl::Status Store::ChangeModels(GraphKey graph, const ModelChange& change) {
  const std::shared_lock lock(db_mutex_);
  rocksdb::WriteBatch batch;
  std::vector<uint64_t> dropped = change.dropped;
  // A write that was reported as failed may have left a model of that version.
  if (!change.body.empty()) dropped.push_back(change.version);
  for (const uint64_t version : dropped) {
    batch.DeleteRange(db_->models(), records::ModelPieceKey(graph, version, 0),
                      records::ModelPieceKey(graph, version + 1, 0));
  }
  for (size_t at = 0; at < change.body.size(); at += records::kModelPieceBytes) {
    batch.Put(db_->models(),
              records::ModelPieceKey(graph, change.version, at / records::kModelPieceBytes),
              change.body.substr(at, records::kModelPieceBytes));
  }
  batch.Put(db_->models(), records::ModelIndexKey(graph), change.index);
  return Write(batch);
}

absl::Status Store::DropModels(GraphKey graph) {
  const std::shared_lock lock(db_mutex_);
  rocksdb::WriteBatch batch;
  batch.DeleteRange(db_->models(), records::ModelsPrefix(graph), records::ModelsPrefix(graph + 1));
  return Write(batch);
}

absl::StatusOr<std::string> Store::ReadModelIndex(GraphKey graph) const {
  const std::shared_lock lock(db_mutex_);
  LINKREC_ASSIGN_OR_RETURN(const auto index, Read(*db_, records::ModelIndexKey(graph)));
  return index.value_or("");
}

absl::StatusOr<std::string> Store::ReadModel(GraphKey graph, uint64_t version) const {
  const std::shared_lock lock(db_mutex_);
  std::string body;
  for (uint32_t number = 0;; ++number) {
    LINKREC_ASSIGN_OR_RETURN(const auto piece,
                             Read(*db_, records::ModelPieceKey(graph, version, number)));
    if (!piece) return body;
    body += *piece;
  }
}

absl::Status Store::DropDamagedModelFiles(const Catalog& catalog) {
  const std::lock_guard lock(db_mutex_);
  const Database& db = *db_;
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  // Visits the records from `begin` up to `end`, and returns whether all could be read.
  const auto scan = [&](const std::string& begin, const std::string& end, const auto& visit) {
    const std::unique_ptr<rocksdb::Iterator> cursor(db->NewIterator(options, db.models()));
    for (cursor->Seek(begin); cursor->Valid() && cursor->key().compare(end) < 0; cursor->Next()) {
      visit(*cursor);
    }
    return cursor->status().ok();
  };
  if (scan("m", "n", [](const rocksdb::Iterator&) {})) return absl::OkStatus();

  std::vector<std::pair<std::string, std::string>> sound;
  for (const auto& [name, entry] : catalog.graphs) {
    const size_t before = sound.size();
    const auto keep = [&](const rocksdb::Iterator& at) {
      sound.emplace_back(at.key().ToString(), at.value().ToString());
    };
    if (scan(records::ModelsPrefix(entry.key), records::ModelsPrefix(entry.key + 1), keep))
      continue;
    sound.resize(before);
    // With the index, versions go on where they were.
    const std::string key = records::ModelIndexKey(entry.key);
    if (const auto index = Read(db, key).value_or(std::nullopt)) sound.emplace_back(key, *index);
  }
  LINKREC_RETURN_IF_ERROR(db_->ClearModels());
  rocksdb::WriteBatch batch;
  for (const auto& [key, value] : sound) batch.Put(db.models(), key, value);
  return Write(batch);
}

}  // namespace linkrec
