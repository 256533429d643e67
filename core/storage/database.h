#pragma once

// RocksDB as a store uses it. For this folder alone.

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "core/graph/types.h"
#include "rocksdb/db.h"

namespace linkrec {

// DISK_FULL, DATA_LOSS for damage, or else UNAVAILABLE.
absl::Status StatusOf(const rocksdb::Status& status);
absl::Status Damaged(std::string_view cause);

// The models are a column family of their own, so that damage to them stays out of the graphs'
// files, and can be dropped.
class Database {
 public:
  enum class Mode { kCreate, kWrite, kRead };

  // Opens the database in the data folder.
  static absl::StatusOr<std::unique_ptr<Database>> Open(rocksdb::Env& env,
                                                        const std::filesystem::path& folder,
                                                        Mode mode);
  ~Database();

  rocksdb::DB* operator->() const { return db_.get(); }
  rocksdb::DB* get() const { return db_.get(); }
  // Where a read-only database has no such family, the other, which has no model.
  rocksdb::ColumnFamilyHandle* models() const { return handles_.back(); }

  absl::StatusOr<Revision> ReadRevision() const;
  absl::Status WriteSynced(rocksdb::WriteBatch& batch) const;
  // Moves what both families have in the log to tables.
  absl::Status Flush(bool wait = true) const;

  // Replaces the models' family by an empty one. Nothing else may use the database meanwhile.
  absl::Status ClearModels();

 private:
  Database() = default;

  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
};

}  // namespace linkrec
