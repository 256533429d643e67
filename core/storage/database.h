#pragma once

// RocksDB as a store uses it. Only this folder includes this header. An exception would leave
// RocksDB broken, so every call into it runs under OnNoMemory::kWait, as the methods here do by
// themselves.

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "core/graph/types.h"
#include "core/storage/records.h"
#include "rocksdb/db.h"

namespace linkrec {

// RocksDB needs about this much for the buffers with which it writes a table.
inline constexpr uint64_t kTableWritingMemory = 8 << 20;

// Returns DISK_FULL; DATA_LOSS for a file that is damaged or missing; or else UNAVAILABLE, for a
// fault that may pass.
absl::Status StatusOf(const rocksdb::Status& status);
absl::Status Damaged(std::string_view cause);
// Whether the status is of a read or write that the disk itself failed.
bool IsDeviceError(const absl::Status& status);

// A RocksDB iterator that never lets a failed allocation throw through RocksDB.
class Cursor {
 public:
  explicit Cursor(rocksdb::Iterator* owned) : iterator_(owned) {}

  // An empty key is the first.
  void Seek(std::string_view key);
  void Next();

  // Whether it is at a record whose key starts so.
  bool IsAt(std::string_view prefix = "") const {
    return iterator_->Valid() && key().starts_with(prefix);
  }
  bool IsAt(char prefix) const { return IsAt({&prefix, 1}); }
  std::string_view key() const { return iterator_->key().ToStringView(); }
  std::string_view value() const { return iterator_->value().ToStringView(); }
  absl::Status status() const { return StatusOf(iterator_->status()); }

 private:
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

class Database;

// Changes that are written together. Each goes to the family that its key belongs to. Adding one
// may throw for lack of memory, which RocksDB's own batch would not survive.
class RecordBatch {
 public:
  // The database must outlive the batch.
  explicit RecordBatch(const Database& db) : db_(db) {}

  void Put(std::string_view key, std::string_view value);
  void Delete(std::string_view key);
  void DeleteRange(std::string_view begin, std::string_view end);

  size_t size() const { return batch_.GetDataSize(); }

 private:
  friend class Database;

  // Makes sure that RocksDB can add a record with that many bytes without allocating.
  void MakeRoom(size_t bytes);

  const Database& db_;
  rocksdb::WriteBatch batch_;
};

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
  // A read-only database may lack this family. It then gives the other, which has no model.
  rocksdb::ColumnFamilyHandle* models() const { return handles_.back(); }

  // Reads from the family that the key belongs to. Returns nothing if there is no such record.
  absl::StatusOr<std::optional<std::string>> Get(std::string_view key) const;
  Cursor Scan(rocksdb::ColumnFamilyHandle* family) const;
  // Returns a cursor for each family, both of the same moment.
  absl::StatusOr<std::vector<Cursor>> ScanAll() const;
  rocksdb::ColumnFamilyHandle* FamilyOf(std::string_view key) const;

  absl::StatusOr<Revision> ReadRevision() const;
  // Returns nothing unless there is a checksum for the store's revision.
  absl::StatusOr<std::optional<records::Checksum>> ReadChecksum() const;
  // Returns the file names of the tables that are in use.
  std::set<std::string> Tables() const;

  absl::Status WriteSynced(RecordBatch& batch) const;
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
