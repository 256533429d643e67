#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/graph/catalog.h"
#include "core/storage/data_folder.h"
#include "core/storage/inventory.h"
#include "core/storage/revision_mark.h"

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace linkrec {

class Database;
class RecordBatch;

// Replaces a graph's model index, and with it maybe adds one model and drops others. The store
// does not look into the bytes.
struct ModelChange {
  std::string_view index;
  uint64_t version = 0;
  std::string_view body;          // empty if no model is added
  std::vector<uint64_t> dropped;  // before the adding, so a version can be replaced
};

struct StoreSnapshot {
  std::string bytes;
  LogMark mark;
};

// The durable copy of a Catalog, and each graph's models. One process at a time can have a store
// open. One thread at a time may call Commit; the rest is thread-safe.
class Store {
 public:
  // Writes a catalog and its models into an empty store.
  using Filler = absl::FunctionRef<absl::Status(Store& empty)>;

  // Creates the store if `folder` is missing or empty. Otherwise it reads every graph, and fails
  // with the folder unchanged unless nothing is lost. On a full disk it opens, but NeedsRoom.
  // `env`, if given, replaces the file system and must outlive the store.
  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& folder,
                                                     rocksdb::Env* env = nullptr);
  // Changes nothing in the folder, and cannot be written to.
  static absl::StatusOr<std::unique_ptr<Store>> OpenToRead(const std::filesystem::path& folder);

  ~Store();

  // Hands over, once, what the store held when it was opened.
  Catalog TakeOpenedCatalog() { return std::move(opened_catalog_); }

  // Makes the store, which holds `before`, hold `after`: atomically, and synced by the time it
  // returns. Writes only what the two do not share. After a failure it may hold either.
  absl::Status Commit(const Catalog& before, const Catalog& after);

  // Once a write has found the disk full, this and all writes fail with DISK_FULL, until a Reopen
  // succeeds. That returns the revision that the store turned out to hold.
  absl::Status NeedsRoom() const;
  absl::StatusOr<Revision> Reopen();

  // The first damage that any call has met in the files. From then on all writes fail with it,
  // until a Rebuild succeeds.
  absl::Status damage() const;
  // Reads all files, to find damage that would only show at the next start. Slow.
  absl::Status Verify() const;
  // Has `fill` write a new store beside this one, which then takes its place. A crash leaves either
  // whole. Nothing else may write meanwhile, but `fill` may read this store's models.
  absl::Status Rebuild(Filler fill);

  // The graphs that were deleted, or lost nodes, since their last Purge, each with the revision at
  // which that last happened. Durable, so that a crash does not leave a purge undone.
  absl::StatusOr<std::map<GraphKey, Revision>> PurgesDue() const;

  // Rewrites the files that hold a graph's records, so that what was deleted up to `revision`
  // leaves the disk. Slow.
  absl::Status Purge(GraphKey graph, Revision revision);

  // Both are atomic and synced. Deleting a graph drops its models too.
  absl::Status ChangeModels(GraphKey graph, const ModelChange& change);
  absl::Status DropModels(GraphKey graph);

  // Both give an empty string if there is none.
  absl::StatusOr<std::string> ReadModelIndex(GraphKey graph) const;
  absl::StatusOr<std::string> ReadModel(GraphKey graph, uint64_t version) const;

  // If the models' files are damaged, replaces them by what can be read: all of a graph's models,
  // or else only their index. Left there, they would sooner or later stop all writes.
  absl::Status DropDamagedModelFiles(const Catalog& catalog);

  // All that the store holds at one moment; `mark` stands in for one that it does not have yet.
  absl::StatusOr<StoreSnapshot> Snapshot(const std::optional<LogMark>& mark = std::nullopt) const;
  // Makes the store, which holds `before`, hold that instead, and returns it. Like Commit in all
  // other ways.
  absl::StatusOr<Catalog> Install(std::string_view snapshot, const Catalog& before);

  // For the other parts of this folder. The database stays open meanwhile.
  absl::Status WithDatabase(absl::FunctionRef<absl::Status(const Database&)> use) const;

 private:
  Store(rocksdb::Env& env, std::filesystem::path folder, FolderLock lock);

  // These need db_mutex_ exclusively, and leave db_ as it is if they cannot open another.
  absl::Status OpenForReading(const std::filesystem::path& folder);
  absl::Status OpenForWriting(FolderState state);
  absl::Status ReadAtOpening(const std::filesystem::path& folder);
  // Finds out whether the write that failed is stored, and that no earlier one is lost.
  absl::Status SettleWriteInDoubt();

  // Syncs the batch, with the checksum that results from `change`. Needs db_mutex_.
  absl::Status Write(RecordBatch& batch, absl::FunctionRef<void(Inventory&)> change);
  // Remembers it if RocksDB has reported a full disk or damage, and returns the status.
  absl::Status NoteFault(absl::Status status) const;

  // RocksDB goes by paths, so it must not be let loose on a folder that has taken this one's place.
  absl::Status CheckFolderIsOwn() const;
  // Fails with DISK_FULL unless that many bytes are free.
  absl::Status CheckRoom(uint64_t bytes) const;

  rocksdb::Env& env_;
  const std::filesystem::path folder_;
  const FolderLock lock_;
  mutable std::shared_mutex db_mutex_;  // exclusive to replace db_
  std::unique_ptr<Database> db_;
  Catalog opened_catalog_;
  std::mutex purge_marks_mutex_;
  // Held by a purge, whose compactions go on even while RocksDB's background work is paused.
  mutable std::mutex compaction_mutex_;

  // These four need write_mutex_, or db_mutex_ exclusively.
  std::mutex write_mutex_;
  Inventory inventory_;
  bool inventory_is_current_ = true;   // false from an Install until it has been read back
  std::optional<Inventory> in_doubt_;  // what the last write would have made it, if that failed
  std::optional<RevisionMark> mark_;

  mutable std::atomic<bool> needs_room_ = false;
  mutable std::mutex damage_mutex_;
  mutable absl::Status damage_;
};

}  // namespace linkrec
