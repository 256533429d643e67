#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/mutex.h"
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

// A file that the disk fails to read this many times in a row counts as damaged.
inline constexpr int kReadAttempts = 3;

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
  // with the folder unchanged unless nothing is lost. A store of an earlier format is migrated by
  // its first write. On a full disk the store opens, but NeedsRoom. `env`, if given, replaces the
  // file system and must outlive the store.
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

  // Returns the first damage that any call has met in the files. From then on all writes fail with
  // it, until a Rebuild succeeds.
  absl::Status damage() const;
  // Reads all files, to find damage that would only show at the next start. That is slow.
  absl::Status Verify() const;
  // Has `fill` write a new store beside this one, which then takes its place. A crash leaves either
  // whole. Nothing else may write meanwhile, but `fill` may read this store's models.
  absl::Status Rebuild(Filler fill);

  // Returns the graphs that were deleted, or have lost nodes, since their files were last cleaned.
  // The list is durable, so a crash leaves no erasure undone. Never waits for the disk.
  PendingErasures pending_erasures() const;

  // Rewrites the files that hold a graph's records and models, so that what has been deleted or
  // replaced leaves the disk. It takes time in proportion to the graph.
  absl::Status RewriteFiles(GraphKey graph);

  // Notes that `done`, which pending_erasures gave at the time `started`, has been carried out.
  // Deletions that have come since then stay pending.
  absl::Status FinishErasure(GraphKey graph, const records::PendingErasure& done, Time started);

  // Both are atomic and synced. Deleting a graph drops its models too.
  absl::Status ChangeModels(GraphKey graph, const ModelChange& change);
  absl::Status DropModels(GraphKey graph);

  // Both give an empty string if there is none.
  absl::StatusOr<std::string> ReadModelIndex(GraphKey graph) const;
  absl::StatusOr<std::string> ReadModel(GraphKey graph, uint64_t version) const;

  // If the models' files are damaged, replaces them by what can be read: all of a graph's models,
  // or else only their index. Left there, they would sooner or later stop all writes.
  absl::Status DropDamagedModelFiles(const Catalog& catalog);

  // Returns all that the store holds at one moment. `mark` stands in for one that it does not have
  // yet.
  absl::StatusOr<StoreSnapshot> Snapshot(const std::optional<LogMark>& mark = std::nullopt) const;
  // Replaces the contents, which are `before`, by those of a snapshot, and returns the new ones. It
  // is atomic and synced, as Commit is.
  absl::StatusOr<Catalog> Install(std::string_view snapshot, const Catalog& before);

  // Lends the database to other code in this folder. During the call it stays open, and
  // RewriteFiles waits, as RocksDB deletes no file while it makes a backup.
  absl::Status WithDatabase(absl::FunctionRef<absl::Status(const Database&)> use) const;

 private:
  Store(rocksdb::Env& env, std::filesystem::path folder, FolderLock lock);

  // These leave db_ as it is if they cannot open another.
  absl::Status OpenForReading(const std::filesystem::path& folder)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(db_mutex_);
  absl::Status OpenForWriting(FolderState state) ABSL_EXCLUSIVE_LOCKS_REQUIRED(db_mutex_);
  absl::Status ReadAtOpening(const std::filesystem::path& folder)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(db_mutex_);
  // Finds out whether the write that failed is stored, and that no earlier one is lost.
  absl::Status SettleWriteInDoubt() ABSL_EXCLUSIVE_LOCKS_REQUIRED(db_mutex_);
  absl::Status LoadPendingErasures() ABSL_EXCLUSIVE_LOCKS_REQUIRED(db_mutex_);

  // Returns what is pending, once a commit is stored, for the graphs in which it deletes something.
  PendingErasures ErasuresAfter(const Catalog& before, const Catalog& after) const;

  // Syncs the batch, with the checksum that results from `change`.
  absl::Status Write(RecordBatch& batch, absl::FunctionRef<void(Inventory&)> change)
      ABSL_SHARED_LOCKS_REQUIRED(db_mutex_) ABSL_EXCLUSIVE_LOCKS_REQUIRED(write_mutex_);
  // Remembers it if RocksDB has reported a full disk or damage, and returns the status.
  absl::Status NoteFault(absl::Status status) const;

  // RocksDB goes by paths, so it must not work in a folder that has taken this one's place.
  absl::Status CheckFolderIsOwn() const;
  // Fails with DISK_FULL unless that many bytes are free.
  absl::Status CheckRoom(uint64_t bytes) const;

  rocksdb::Env& env_;
  const std::filesystem::path folder_;
  const FolderLock lock_;
  Catalog opened_catalog_;

  // The locks are taken in the order in which they stand here.

  // Every use of the database holds this one shared, and replacing it holds it exclusively.
  mutable SharedMutex db_mutex_;
  std::unique_ptr<Database> db_ ABSL_GUARDED_BY(db_mutex_);

  // RewriteFiles holds this, as its compactions go on even while RocksDB's other work is paused.
  mutable Mutex compaction_mutex_;

  Mutex write_mutex_;
  Inventory inventory_ ABSL_GUARDED_BY(write_mutex_);
  bool migrated_ ABSL_GUARDED_BY(write_mutex_) = false;  // FORMAT is known to name this format.
  // This is false from an Install until the snapshot has been read back.
  bool inventory_is_current_ ABSL_GUARDED_BY(write_mutex_) = true;
  // What the last write would have made the inventory, if that write failed.
  std::optional<Inventory> in_doubt_ ABSL_GUARDED_BY(write_mutex_);
  std::optional<RevisionMark> mark_ ABSL_GUARDED_BY(write_mutex_);

  // This one is never held while waiting for the disk.
  mutable Mutex status_mutex_;
  mutable absl::Status damage_ ABSL_GUARDED_BY(status_mutex_);
  // A copy of the stored records. Whoever changes it also holds write_mutex_ or all of db_mutex_.
  PendingErasures pending_erasures_ ABSL_GUARDED_BY(status_mutex_);

  mutable std::atomic<bool> needs_room_ = false;
};

}  // namespace linkrec
