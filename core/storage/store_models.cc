// The parts of Store that keep models.

#include "core/base/error.h"
#include "core/storage/database.h"
#include "core/storage/records.h"
#include "core/storage/store.h"

namespace linkrec {

absl::Status Store::ChangeModels(GraphKey graph, const ModelChange& change) {
  const ReaderLock lock(db_mutex_);
  RecordBatch batch(*db_);
  std::vector<uint64_t> dropped = change.dropped;
  // A write that was reported as failed may have left a model of that version.
  if (!change.body.empty()) dropped.push_back(change.version);
  for (const uint64_t version : dropped) {
    batch.DeleteRange(records::ModelPieceKey(graph, version, 0),
                      records::ModelPieceKey(graph, version + 1, 0));
  }
  for (size_t at = 0; at < change.body.size(); at += records::kModelPieceBytes) {
    batch.Put(records::ModelPieceKey(graph, change.version, at / records::kModelPieceBytes),
              change.body.substr(at, records::kModelPieceBytes));
  }
  batch.Put(records::ModelIndexKey(graph), change.index);
  const MutexLock writing(write_mutex_);
  return Write(batch, [&](Inventory& inventory) { inventory.SetModelIndex(graph, change.index); });
}

absl::Status Store::DropModels(GraphKey graph) {
  const ReaderLock lock(db_mutex_);
  RecordBatch batch(*db_);
  batch.DeleteRange(records::ModelsPrefix(graph), records::ModelsPrefix(graph + 1));
  const MutexLock writing(write_mutex_);
  return Write(batch, [&](Inventory& inventory) { inventory.SetModelIndex(graph, ""); });
}

absl::StatusOr<std::string> Store::ReadModelIndex(GraphKey graph) const {
  const ReaderLock lock(db_mutex_);
  const auto index = db_->Get(records::ModelIndexKey(graph));
  if (!index.ok()) return NoteFault(index.status());
  return index->value_or("");
}

absl::StatusOr<std::string> Store::ReadModel(GraphKey graph, uint64_t version) const {
  const ReaderLock lock(db_mutex_);
  std::string body;
  for (uint32_t number = 0;; ++number) {
    const auto piece = db_->Get(records::ModelPieceKey(graph, version, number));
    if (!piece.ok()) return NoteFault(piece.status());
    if (!piece->has_value()) return body;
    body += **piece;
  }
}

absl::Status Store::DropDamagedModelFiles(const Catalog& catalog) {
  const WriterLock lock(db_mutex_);
  const Database& db = *db_;
  const auto scan = [&](const std::string& prefix, const auto& visit) {
    Cursor cursor = db.Scan(db.models());
    for (cursor.Seek(prefix); cursor.IsAt(prefix); cursor.Next()) visit(cursor);
    return cursor.status();
  };
  if (absl::Status all = scan("", [](const Cursor&) {}); !absl::IsDataLoss(all)) return all;

  std::map<std::string, std::string> sound;
  for (const auto& [name, entry] : catalog.graphs) {
    std::map<std::string, std::string> own;
    absl::Status read = scan(records::ModelsPrefix(entry.key),
                             [&](const Cursor& at) { own.emplace(at.key(), at.value()); });
    if (absl::IsDataLoss(read)) {
      // With the index, versions go on where they were.
      const std::string key = records::ModelIndexKey(entry.key);
      const auto index = db.Get(key);
      own.clear();
      if (index.ok() && index->has_value()) own[key] = **index;
      read = index.status();
    }
    if (!read.ok() && !absl::IsDataLoss(read)) return read;
    sound.merge(own);
  }
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  LINKREC_RETURN_IF_ERROR(db_->ClearModels());
  RecordBatch batch(*db_);
  for (const auto& [key, value] : sound) batch.Put(key, value);
  const MutexLock writing(write_mutex_);
  return Write(batch, [&](Inventory& inventory) {
    inventory.ClearModelIndexes();
    for (const auto& [name, entry] : catalog.graphs)
      inventory.SetModelIndex(entry.key, sound[records::ModelIndexKey(entry.key)]);
  });
}

}  // namespace linkrec
