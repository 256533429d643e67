#include "core/storage/store.h"

#include <optional>
#include <string>

#include "core/base/attempt.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/storage/database.h"
#include "core/storage/paged_records.h"
#include "core/storage/records.h"
#include "core/storage/store_reader.h"

namespace linkrec {
namespace {

// A batch of this size is only tried if it fits, so that it does not stop the small ones too.
constexpr size_t kLargeBatch = 256 << 10;
// This much room is left for RocksDB's own files.
constexpr uint64_t kSpareBytes = 2 << 20;

absl::Status CannotOpen(const std::filesystem::path& folder, const absl::Status& cause) {
  if (absl::IsDataLoss(cause)) {
    return absl::DataLossError(fmt::format(
        "{}. Nothing in {} was changed. Keep a copy of it, and bring back a backup with `linkrecd "
        "restore`, or start a replica on an empty folder",
        MessageOf(cause), folder.string()));
  }
  return absl::FailedPreconditionError(
      fmt::format("cannot open the store in {}: {}", folder.string(), MessageOf(cause)));
}

void PutLists(RecordBatch& batch, const std::string& prefix, const NeighborLists& before,
              const NeighborLists& after) {
  const NeighborList none;
  after.ForEachUnshared(before, [&](NodeId source) {
    after[source].DiffRuns(
        source < before.size() ? before[source] : none,
        [&](Run run) {
          batch.Put(records::RunKey(prefix, source, run.nodes[0]), records::EncodeRun(run));
        },
        [&](NodeId first) { batch.Delete(records::RunKey(prefix, source, first)); });
  });
}

void PutGraphChanges(RecordBatch& batch, GraphKey key, const Graph& before, const Graph& after) {
  after.names().ForEachEditedPage(before.names(), [&](size_t page) {
    batch.Put(records::NamesKey(key, page), records::EncodeNames(after.names(), page));
  });
  PutLists(batch, records::LinksPrefix(key), before.out_lists(), after.out_lists());
  for (const RuleKind kind : kPairRules) {
    PutLists(batch, records::RulesPrefix(key, kind), before.rules(kind).lists(),
             after.rules(kind).lists());
  }
}

void PutChanges(RecordBatch& batch, const Catalog& before, const Catalog& after) {
  for (const auto& [name, entry] : before.graphs) {
    if (SameGraph(after, name, entry.key) != nullptr) continue;
    batch.DeleteRange(records::GraphPrefix(entry.key), records::GraphPrefix(entry.key + 1));
    batch.DeleteRange(records::ModelsPrefix(entry.key), records::ModelsPrefix(entry.key + 1));
  }
  const Graph empty;
  for (const auto& [name, entry] : after.graphs) {
    const CatalogEntry* old = SameGraph(before, name, entry.key);
    if (old != nullptr && old->graph == entry.graph) continue;
    batch.Put(records::AboutKey(entry.key), records::EncodeAbout(name, entry));
    PutGraphChanges(batch, entry.key, old == nullptr ? empty : *old->graph, *entry.graph);
  }
  records::ForEachChangedPage(
      before, after, [&](const std::string& key, std::string_view /*old*/, std::string_view value) {
        value.empty() ? batch.Delete(key) : batch.Put(key, value);
      });
  if (!after.log.identity.empty()) {
    batch.Put(records::kLogKey, records::EncodeLogMark(after.log));
  } else if (!before.log.identity.empty()) {
    batch.Delete(records::kLogKey);
  }
  std::string revision;
  PutVarint(revision, after.revision);
  batch.Put(records::kRevisionKey, revision);
}

}  // namespace

Store::Store(rocksdb::Env& env, std::filesystem::path folder, FolderLock lock)
    : env_(env), folder_(std::move(folder)), lock_(std::move(lock)) {}

// A store that was closed properly does not depend on its log.
Store::~Store() {
  if (db_ == nullptr) return;
  if (!lock_.IsAt(folder_)) {
    // On closing, RocksDB would delete and write files in what is now at its path. So it is halted
    // and left open until the process ends.
    (*db_)->PauseBackgroundWork().PermitUncheckedError();
    static std::atomic<Database*> left_open;
    left_open = db_.release();
  } else if (!needs_room_) {
    db_->Flush().IgnoreError();
  }
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder,
                                                   rocksdb::Env* env) {
  if (env == nullptr) env = rocksdb::Env::Default();
  LINKREC_RETURN_IF_ERROR(CreatePrivateFolder(*env, folder));
  LINKREC_ASSIGN_OR_RETURN(FolderLock lock, FolderLock::Take(folder));
  LINKREC_RETURN_IF_ERROR(AdoptRebuiltStore(*env, folder));
  LINKREC_ASSIGN_OR_RETURN(const FolderState state, PrepareFolder(*env, folder));
  std::unique_ptr<Store> store(new Store(*env, folder, std::move(lock)));
  const WriterLock opening(store->db_mutex_);
  if (state == FolderState::kExisting) {
    LINKREC_RETURN_IF_ERROR(store->ReadAtOpening(folder));
    // Opening for writing reads the log into memory again.
    store->db_.reset();
    std::error_code ignored;
    std::filesystem::remove_all(folder / kRebuildingFolder, ignored);
  }
  absl::Status opened = store->OpenForWriting(state);
  if (store->needs_room_ && state == FolderState::kExisting) opened = store->OpenForReading(folder);
  if (!opened.ok()) return CannotOpen(folder, opened);
  if (state == FolderState::kNew) LINKREC_RETURN_IF_ERROR(SealFolder(*env, folder));
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> Store::OpenToRead(const std::filesystem::path& folder) {
  rocksdb::Env& env = *rocksdb::Env::Default();
  LINKREC_ASSIGN_OR_RETURN(FolderLock lock, FolderLock::Take(folder));
  const std::filesystem::path current = FolderOfCurrentStore(folder);
  LINKREC_RETURN_IF_ERROR(CheckVersion(env, current));
  std::unique_ptr<Store> store(new Store(env, folder, std::move(lock)));
  const WriterLock opening(store->db_mutex_);
  LINKREC_RETURN_IF_ERROR(store->ReadAtOpening(current));
  return store;
}

absl::Status Store::ReadAtOpening(const std::filesystem::path& folder) {
  const absl::Status opened = OpenForReading(folder);
  absl::StatusOr<StoreContents> contents = opened.ok() ? ReadAndProveWhole(*db_, folder) : opened;
  if (!contents.ok()) return CannotOpen(folder, contents.status());
  opened_catalog_ = std::move(contents->catalog);
  if (const absl::Status loaded = LoadPendingErasures(); !loaded.ok())
    return CannotOpen(folder, loaded);
  const MutexLock lock(write_mutex_);
  inventory_ = std::move(contents->inventory);
  return absl::OkStatus();
}

absl::Status Store::OpenForReading(const std::filesystem::path& folder) {
  LINKREC_ASSIGN_OR_RETURN(auto db, Database::Open(env_, folder, Database::Mode::kRead));
  db_ = std::move(db);
  return absl::OkStatus();
}

absl::Status Store::OpenForWriting(FolderState state) {
  auto writable = Database::Open(
      env_, folder_, state == FolderState::kNew ? Database::Mode::kCreate : Database::Mode::kWrite);
  if (!writable.ok()) return NoteFault(writable.status());
  db_ = *std::move(writable);
  needs_room_ = false;
  const MutexLock lock(write_mutex_);
  mark_.emplace(folder_);
  mark_->Write({inventory_.checksum().revision, inventory_.writes()});
  return absl::OkStatus();
}

absl::Status Store::NeedsRoom() const {
  if (!needs_room_) return absl::OkStatus();
  return Error(Reason::kDiskFull,
               "the disk is full; writes resume by themselves once there is room");
}

absl::Status Store::damage() const {
  const MutexLock lock(status_mutex_);
  return damage_;
}

absl::Status Store::NoteFault(absl::Status status) const {
  if (absl::IsResourceExhausted(status)) needs_room_ = true;
  if (absl::IsDataLoss(status)) {
    const MutexLock lock(status_mutex_);
    damage_.Update(status);
  }
  return status;
}

absl::Status Store::CheckRoom(uint64_t bytes) const {
  uint64_t free = 0;
  if (!env_.GetFreeSpace(folder_, &free).ok() || free >= bytes + kSpareBytes)
    return absl::OkStatus();
  return Error(Reason::kDiskFull,
               "the disk is too full for writing: it has {:.1f} MB free, and needs {:.1f}",
               free / 1e6, (bytes + kSpareBytes) / 1e6);
}

absl::StatusOr<Revision> Store::Reopen() {
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  // Opening turns the log into a table.
  std::vector<rocksdb::Env::FileAttributes> files;
  env_.GetChildrenFileAttributes(folder_ / "db", &files).PermitUncheckedError();
  uint64_t log_bytes = 0;
  for (const auto& file : files) log_bytes += file.name.ends_with(".log") ? file.size_bytes : 0;
  LINKREC_RETURN_IF_ERROR(CheckRoom(log_bytes));
  LINKREC_RETURN_IF_ERROR(CheckMemory("opening the store again", 2.0 * log_bytes));

  // A backup may have the database for long.
  if (!db_mutex_.TryLock()) return NeedsRoom();
  const WriterLock lock(db_mutex_, std::adopt_lock);
  const OnNoMemory waiting(OnNoMemory::kWait);
  LINKREC_RETURN_IF_ERROR(NoteFault(OpenForReading(folder_)));
  LINKREC_RETURN_IF_ERROR(NoteFault(SettleWriteInDoubt()));
  LINKREC_RETURN_IF_ERROR(NoteFault(LoadPendingErasures()));
  LINKREC_RETURN_IF_ERROR(OpenForWriting(FolderState::kExisting));
  return db_->ReadRevision();
}

absl::Status Store::SettleWriteInDoubt() {
  // The whole proof needs a second copy of the graphs in memory, so it is kept for the case where
  // opening would delete a table.
  LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> unlisted, UnlistedTables(*db_));
  if (!unlisted.empty()) {
    const Database& db = *db_;
    const absl::Status proven =
        Attempt("checking the store", [&] { return ReadAndProveWhole(db, folder_).status(); });
    LINKREC_RETURN_IF_ERROR(proven);
  }
  LINKREC_ASSIGN_OR_RETURN(const Revision revision, db_->ReadRevision());
  LINKREC_ASSIGN_OR_RETURN(const std::optional<records::Checksum> stored, db_->ReadChecksum());
  const MutexLock lock(write_mutex_);
  if (revision < inventory_.checksum().revision || (stored && stored->writes < inventory_.writes()))
    return Damaged("its log (db/*.log) has lost acknowledged writes");
  if (stored && in_doubt_ && *stored == in_doubt_->checksum()) inventory_ = *std::move(in_doubt_);
  in_doubt_.reset();
  return absl::OkStatus();
}

absl::Status Store::Write(RecordBatch& batch, absl::FunctionRef<void(Inventory&)> change) {
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  LINKREC_RETURN_IF_ERROR(damage());
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  if (const uint64_t bytes = batch.size(); bytes >= kLargeBatch) {
    // It is written once to the log and once to a table, and copied once in memory.
    LINKREC_RETURN_IF_ERROR(CheckRoom(2 * bytes));
    LINKREC_RETURN_IF_ERROR(CheckMemory("storing this", 1.5 * bytes + kTableWritingMemory));
  }
  if (!migrated_) {
    const OnNoMemory waiting(OnNoMemory::kWait);
    LINKREC_RETURN_IF_ERROR(NoteFault(MigrateFolder(env_, folder_)));
    migrated_ = true;
  }
  Inventory next = inventory_;
  change(next);
  next.set_writes(next.writes() + 1);
  const records::Checksum checksum = next.checksum();
  if (inventory_is_current_) {
    batch.Put(records::kChecksumKey, records::EncodeChecksum(checksum));
  } else {
    batch.Delete(records::kChecksumKey);
  }

  const OnNoMemory waiting(OnNoMemory::kWait);
  if (const absl::Status written = db_->WriteSynced(batch); !written.ok()) {
    in_doubt_ = std::move(next);
    return NoteFault(written);
  }
  inventory_ = std::move(next);
  mark_->Write({checksum.revision, checksum.writes});
  return absl::OkStatus();
}

absl::Status Store::WithDatabase(absl::FunctionRef<absl::Status(const Database&)> use) const {
  const ReaderLock lock(db_mutex_);
  const MutexLock no_rewriting(compaction_mutex_);
  return use(*db_);
}

absl::Status Store::Commit(const Catalog& before, const Catalog& after) {
  const ReaderLock lock(db_mutex_);
  RecordBatch batch(*db_);
  PutChanges(batch, before, after);

  const MutexLock writing(write_mutex_);
  // The store then holds a snapshot, and not `before`.
  if (!inventory_is_current_)
    return NoteFault(Damaged("a snapshot was written to it, but could not be loaded"));
  PendingErasures erasures = ErasuresAfter(before, after);
  for (const auto& [graph, pending] : erasures)
    batch.Put(records::ErasureKey(graph), records::EncodePendingErasure(pending));
  LINKREC_RETURN_IF_ERROR(
      Write(batch, [&](Inventory& inventory) { inventory.ChangeGraphs(before, after); }));
  if (erasures.empty()) return absl::OkStatus();
  // Neither step allocates, as nothing may throw once the batch is stored.
  const MutexLock noting(status_mutex_);
  erasures.merge(pending_erasures_);
  erasures.swap(pending_erasures_);
  return absl::OkStatus();
}

}  // namespace linkrec
