#include "core/storage/store.h"

#include <optional>
#include <string>

#include "core/base/attempt.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/storage/database.h"
#include "core/storage/records.h"
#include "core/storage/store_reader.h"

namespace linkrec {
namespace {

// A batch of this size is only tried if it fits, so that it does not stop the small ones too.
constexpr size_t kLargeBatch = 256 << 10;
// For RocksDB's own files.
constexpr uint64_t kSpareBytes = 2 << 20;
// For the buffers with which RocksDB writes a table.
constexpr uint64_t kTableWritingMemory = 8 << 20;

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

void PutChanges(RecordBatch& batch, GraphKey key, const Graph& before, const Graph& after) {
  after.names().ForEachEditedPage(before.names(), [&](size_t page) {
    batch.Put(records::NamesKey(key, page), records::EncodeNames(after.names(), page));
  });
  PutLists(batch, records::LinksPrefix(key), before.out_lists(), after.out_lists());
  for (const RuleKind kind : kPairRules) {
    PutLists(batch, records::RulesPrefix(key, kind), before.rules(kind).lists(),
             after.rules(kind).lists());
  }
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
  LINKREC_RETURN_IF_ERROR(store->ReadAtOpening(current));
  return store;
}

absl::Status Store::ReadAtOpening(const std::filesystem::path& folder) {
  const absl::Status opened = OpenForReading(folder);
  absl::StatusOr<StoreContents> contents = opened.ok() ? ReadAndProveWhole(*db_, folder) : opened;
  if (!contents.ok()) return CannotOpen(folder, contents.status());
  opened_catalog_ = std::move(contents->catalog);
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
  const std::lock_guard lock(damage_mutex_);
  return damage_;
}

absl::Status Store::NoteFault(absl::Status status) const {
  if (absl::IsResourceExhausted(status)) needs_room_ = true;
  if (absl::IsDataLoss(status)) {
    const std::lock_guard lock(damage_mutex_);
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
  const std::unique_lock lock(db_mutex_, std::try_to_lock);
  if (!lock.owns_lock()) return NeedsRoom();
  const OnNoMemory waiting(OnNoMemory::kWait);
  LINKREC_RETURN_IF_ERROR(NoteFault(OpenForReading(folder_)));
  LINKREC_RETURN_IF_ERROR(NoteFault(SettleWriteInDoubt()));
  LINKREC_RETURN_IF_ERROR(OpenForWriting(FolderState::kExisting));
  return db_->ReadRevision();
}

absl::Status Store::SettleWriteInDoubt() {
  // The whole proof needs a second copy of the graphs in memory, so it is kept for the case where
  // opening would delete a table.
  LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> unlisted, UnlistedTables(*db_));
  if (!unlisted.empty()) {
    const absl::Status proven =
        Attempt("checking the store", [&] { return ReadAndProveWhole(*db_, folder_).status(); });
    LINKREC_RETURN_IF_ERROR(proven);
  }
  LINKREC_ASSIGN_OR_RETURN(const Revision revision, db_->ReadRevision());
  LINKREC_ASSIGN_OR_RETURN(const std::optional<records::Checksum> stored, db_->ReadChecksum());
  if (revision < inventory_.checksum().revision || (stored && stored->writes < inventory_.writes()))
    return Damaged("its log (db/*.log) has lost acknowledged writes");
  if (stored && in_doubt_ && *stored == in_doubt_->checksum()) inventory_ = *std::move(in_doubt_);
  in_doubt_.reset();
  return absl::OkStatus();
}

absl::Status Store::Write(RecordBatch& batch, absl::FunctionRef<void(Inventory&)> change) {
  const std::lock_guard lock(write_mutex_);
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  LINKREC_RETURN_IF_ERROR(damage());
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  if (const uint64_t bytes = batch.size(); bytes >= kLargeBatch) {
    // It is written once to the log and once to a table, and copied once in memory.
    LINKREC_RETURN_IF_ERROR(CheckRoom(2 * bytes));
    LINKREC_RETURN_IF_ERROR(CheckMemory("storing this", 1.5 * bytes + kTableWritingMemory));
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
  const std::shared_lock lock(db_mutex_);
  return use(*db_);
}

absl::Status Store::Commit(const Catalog& before, const Catalog& after) {
  std::string revision;
  PutVarint(revision, after.revision);
  const std::shared_lock lock(db_mutex_);
  // The store then holds a snapshot, and not `before`.
  if (!inventory_is_current_)
    return NoteFault(Damaged("a snapshot was written to it, but could not be loaded"));
  RecordBatch batch(*db_);
  std::unique_lock marking(purge_marks_mutex_, std::defer_lock);
  for (const auto& [name, entry] : before.graphs) {
    const CatalogEntry* kept = SameGraph(after, name, entry.key);
    if (kept == nullptr ||
        kept->graph->names().erased_count() > entry.graph->names().erased_count()) {
      if (!marking.owns_lock()) marking.lock();
      batch.Put(records::PurgeKey(entry.key), revision);
    }
    if (kept == nullptr) {
      batch.DeleteRange(records::GraphPrefix(entry.key), records::GraphPrefix(entry.key + 1));
      batch.DeleteRange(records::ModelsPrefix(entry.key), records::ModelsPrefix(entry.key + 1));
    }
  }
  const Graph empty;
  for (const auto& [name, entry] : after.graphs) {
    const CatalogEntry* old = SameGraph(before, name, entry.key);
    if (old == nullptr || old->graph != entry.graph) {
      batch.Put(records::AboutKey(entry.key), records::EncodeAbout(name, entry));
      PutChanges(batch, entry.key, old == nullptr ? empty : *old->graph, *entry.graph);
    }
  }
  if (!after.log.identity.empty()) {
    batch.Put(records::kLogKey, records::EncodeLogMark(after.log));
  } else if (!before.log.identity.empty()) {
    batch.Delete(records::kLogKey);
  }
  batch.Put(records::kRevisionKey, revision);
  return Write(batch, [&](Inventory& inventory) { inventory.ChangeGraphs(before, after); });
}

absl::StatusOr<std::map<GraphKey, Revision>> Store::PurgesDue() const {
  const std::shared_lock lock(db_mutex_);
  auto due = ReadPurgeMarks(*db_);
  return due.ok() ? due : NoteFault(due.status());
}

absl::Status Store::Purge(GraphKey graph, Revision revision) {
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  const std::shared_lock lock(db_mutex_);
  const std::lock_guard compacting(compaction_mutex_);
  LINKREC_RETURN_IF_ERROR(damage());
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  LINKREC_RETURN_IF_ERROR(CheckMemory("rewriting the store's files", kTableWritingMemory));
  const OnNoMemory waiting(OnNoMemory::kWait);
  const Database& db = *db_;
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.exclusive_manual_compaction = false;
  LINKREC_RETURN_IF_ERROR(NoteFault(db.Flush()));
  for (const auto& [family, prefix] : {std::pair(db->DefaultColumnFamily(), &records::GraphPrefix),
                                       {db.models(), &records::ModelsPrefix}}) {
    const std::string begin = prefix(graph);
    const std::string end = prefix(graph + 1);
    const rocksdb::Slice from(begin);
    const rocksdb::Slice to(end);
    // Running out of room here would stop all writes.
    const rocksdb::Range range(from, to);
    uint64_t bytes = 0;
    db->GetApproximateSizes(family, &range, 1, &bytes).PermitUncheckedError();
    LINKREC_RETURN_IF_ERROR(CheckRoom(bytes));
    LINKREC_RETURN_IF_ERROR(NoteFault(StatusOf(db->CompactRange(options, family, &from, &to))));
  }
  // A deletion that came meanwhile keeps its mark.
  const std::lock_guard marking(purge_marks_mutex_);
  LINKREC_ASSIGN_OR_RETURN(auto due, ReadPurgeMarks(db));
  return due[graph] > revision ? absl::OkStatus()
                               : NoteFault(StatusOf(db->Delete({}, records::PurgeKey(graph))));
}

}  // namespace linkrec
