#include "core/storage/store.h"

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/storage/database.h"
#include "core/storage/graph_loader.h"
#include "core/storage/records.h"
#include "rocksdb/write_batch.h"

namespace linkrec {
namespace {

// A batch of this size is only tried if it fits, so that it does not stop the small ones too.
constexpr size_t kLargeBatch = 256 << 10;
// For RocksDB's own files.
constexpr uint64_t kSpareBytes = 2 << 20;

absl::Status CannotOpen(const std::filesystem::path& folder, const absl::Status& cause) {
  if (absl::IsDataLoss(cause)) return cause;
  return absl::FailedPreconditionError(
      fmt::format("cannot open the store in {}: {}", folder.string(), MessageOf(cause)));
}

// Looks without writing, because a real open would discard the log beyond a damaged spot.
absl::StatusOr<std::unique_ptr<Database>> OpenIfNothingIsLost(rocksdb::Env& env,
                                                              const std::filesystem::path& folder) {
  const Revision acknowledged = RevisionMark::Read(folder);
  auto db = Database::Open(env, folder, Database::Mode::kRead);
  if (!db.ok()) return CannotOpen(folder, db.status());
  LINKREC_ASSIGN_OR_RETURN(const Revision found, (*db)->ReadRevision());
  if (found >= acknowledged) return db;
  return Damaged(fmt::format(
      "it had reached revision {}, but its log (db/*.log) is missing or unreadable after revision "
      "{}; restore a backup, or delete {} to go on without the later writes",
      acknowledged, found, RevisionMark::Path(folder).string()));
}

void PutLists(rocksdb::WriteBatch& batch, const std::string& prefix, const NeighborLists& before,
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

void PutChanges(rocksdb::WriteBatch& batch, GraphKey key, const Graph& before, const Graph& after) {
  after.names().ForEachEditedPage(before.names(), [&](size_t page) {
    batch.Put(records::NamesKey(key, page), records::EncodeNames(after.names(), page));
  });
  PutLists(batch, records::LinksPrefix(key), before.out_lists(), after.out_lists());
  for (const RuleKind kind : kPairRules) {
    PutLists(batch, records::RulesPrefix(key, kind), before.rules(kind).lists(),
             after.rules(kind).lists());
  }
}

// The graph of `catalog` that has this name and key, or null.
const Graph* SameGraph(const Catalog& catalog, const std::string& name, GraphKey key) {
  const auto found = catalog.graphs.find(name);
  if (found == catalog.graphs.end() || found->second.key != key) return nullptr;
  return found->second.graph.get();
}

// Reads the graph whose first record `cursor` is at, and leaves it after the last.
absl::Status LoadGraph(rocksdb::Iterator& cursor, Catalog& catalog) {
  const auto key = ByteReader(cursor.key().ToStringView().substr(1)).BigEndian<GraphKey>();
  const auto about = records::DecodeAbout(cursor.value().ToStringView());
  if (cursor.key() != records::AboutKey(key) || !about) {
    return Damaged(fmt::format("unexpected record {}", cursor.key().ToString(true)));
  }
  GraphLoader loader(*about);
  const std::string prefix = records::GraphPrefix(key);
  for (cursor.Next(); cursor.Valid() && cursor.key().starts_with(prefix); cursor.Next()) {
    const ByteReader rest(cursor.key().ToStringView().substr(prefix.size()));
    if (!loader.Add(rest, cursor.value().ToStringView())) {
      return Damaged(fmt::format("malformed record {}", cursor.key().ToString(true)));
    }
  }
  std::optional<Graph> graph = std::move(loader).Finish();
  if (!graph)
    return Damaged(fmt::format("graph {} lacks nodes, links or rules", Quoted(about->name)));
  catalog.graphs[about->name] = {key, std::make_shared<const Graph>(*std::move(graph)),
                                 about->edits_at_import};
  return absl::OkStatus();
}

absl::StatusOr<std::map<GraphKey, Revision>> ReadPurgeMarks(const Database& db) {
  std::map<GraphKey, Revision> due;
  const std::unique_ptr<rocksdb::Iterator> cursor(db->NewIterator({}));
  for (cursor->Seek(records::PurgeKey(0));
       cursor->Valid() && cursor->key()[0] == records::kPurgePrefix; cursor->Next()) {
    due[ByteReader(cursor->key().ToStringView().substr(1)).BigEndian<GraphKey>()] =
        ByteReader(cursor->value().ToStringView()).Varint();
  }
  LINKREC_RETURN_IF_ERROR(StatusOf(cursor->status()));
  return due;
}

}  // namespace

Store::Store(rocksdb::Env& env, std::filesystem::path folder, FolderLock lock)
    : env_(env), folder_(std::move(folder)), lock_(std::move(lock)) {}

// A store that was closed properly does not depend on its log.
Store::~Store() {
  if (db_ == nullptr || needs_room_) return;
  db_->Flush().IgnoreError();
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder,
                                                   rocksdb::Env* env) {
  if (env == nullptr) env = rocksdb::Env::Default();
  LINKREC_RETURN_IF_ERROR(CreatePrivateFolder(*env, folder));
  LINKREC_ASSIGN_OR_RETURN(FolderLock lock, FolderLock::Take(folder));
  LINKREC_ASSIGN_OR_RETURN(const FolderState state, PrepareFolder(*env, folder));
  std::unique_ptr<Store> store(new Store(*env, folder, std::move(lock)));
  absl::Status opened = store->OpenDatabase(state);
  if (!opened.ok() && !(store->needs_room_ && store->db_ != nullptr)) return opened;
  if (state == FolderState::kNew) LINKREC_RETURN_IF_ERROR(SealFolder(*env, folder));
  return store;
}

absl::StatusOr<std::unique_ptr<Store>> Store::OpenToRead(const std::filesystem::path& folder) {
  rocksdb::Env& env = *rocksdb::Env::Default();
  LINKREC_ASSIGN_OR_RETURN(FolderLock lock, FolderLock::Take(folder));
  LINKREC_RETURN_IF_ERROR(CheckVersion(env, folder));
  std::unique_ptr<Store> store(new Store(env, folder, std::move(lock)));
  LINKREC_ASSIGN_OR_RETURN(store->db_, OpenIfNothingIsLost(env, folder));
  return store;
}

// If the database cannot be opened for writing, it stays open for reading.
absl::Status Store::OpenDatabase(FolderState state) {
  if (state == FolderState::kExisting) {
    LINKREC_ASSIGN_OR_RETURN(db_, OpenIfNothingIsLost(env_, folder_));
  }
  auto writable = Database::Open(
      env_, folder_, state == FolderState::kNew ? Database::Mode::kCreate : Database::Mode::kWrite);
  needs_room_ = absl::IsResourceExhausted(writable.status());
  if (!writable.ok())
    return needs_room_ ? writable.status() : CannotOpen(folder_, writable.status());
  db_ = *std::move(writable);
  mark_.emplace(folder_);
  return absl::OkStatus();
}

absl::Status Store::NeedsRoom() const {
  if (!needs_room_) return absl::OkStatus();
  return Error(Reason::kDiskFull,
               "the disk is full; writes resume by themselves once there is room");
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
  // Opening turns the log into a table.
  std::vector<rocksdb::Env::FileAttributes> files;
  env_.GetChildrenFileAttributes(folder_ / "db", &files).PermitUncheckedError();
  uint64_t log_bytes = 0;
  for (const auto& file : files) log_bytes += file.name.ends_with(".log") ? file.size_bytes : 0;
  LINKREC_RETURN_IF_ERROR(CheckRoom(log_bytes));

  // A backup may have the database for long.
  const std::unique_lock lock(db_mutex_, std::try_to_lock);
  if (!lock.owns_lock()) return NeedsRoom();
  LINKREC_RETURN_IF_ERROR(OpenDatabase(FolderState::kExisting));
  return db_->ReadRevision();
}

absl::Status Store::Noting(absl::Status status) {
  if (absl::IsResourceExhausted(status)) needs_room_ = true;
  return status;
}

absl::Status Store::Write(rocksdb::WriteBatch& batch) {
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  // Once in the log, and once in a table.
  if (batch.GetDataSize() >= kLargeBatch)
    LINKREC_RETURN_IF_ERROR(CheckRoom(2 * batch.GetDataSize()));
  return Noting(db_->WriteSynced(batch));
}

absl::Status Store::WithDatabase(absl::FunctionRef<absl::Status(const Database&)> use) const {
  const std::shared_lock lock(db_mutex_);
  return use(*db_);
}

absl::StatusOr<Catalog> Store::Load() const {
  const std::shared_lock lock(db_mutex_);
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> cursor((*db_)->NewIterator(options));
  Catalog catalog;
  LINKREC_ASSIGN_OR_RETURN(catalog.revision, db_->ReadRevision());
  if (std::string value; (*db_)->Get(options, records::kLogKey, &value).ok()) {
    const std::optional<LogMark> mark = records::DecodeLogMark(value);
    if (!mark) return Damaged("its position in the log is malformed");
    catalog.log = *mark;
  }
  absl::Status status;
  cursor->SeekToFirst();
  while (status.ok() && cursor->Valid() && cursor->key()[0] == records::kGraphPrefix) {
    status = LoadGraph(*cursor, catalog);
  }
  if (!cursor->status().ok()) return Damaged(cursor->status().ToString());
  LINKREC_RETURN_IF_ERROR(status);
  if (catalog.revision == 0 && !catalog.graphs.empty()) return Damaged("it has no revision");
  return catalog;
}

absl::Status Store::Commit(const Catalog& before, const Catalog& after) {
  std::string revision;
  PutVarint(revision, after.revision);
  rocksdb::WriteBatch batch;
  const std::shared_lock lock(db_mutex_);
  std::unique_lock marking(purge_marks_mutex_, std::defer_lock);
  for (const auto& [name, entry] : before.graphs) {
    const Graph* kept = SameGraph(after, name, entry.key);
    if (kept == nullptr || kept->names().nameless_count() > entry.graph->names().nameless_count()) {
      if (!marking.owns_lock()) marking.lock();
      batch.Put(records::PurgeKey(entry.key), revision);
    }
    if (kept == nullptr) {
      batch.DeleteRange(records::GraphPrefix(entry.key), records::GraphPrefix(entry.key + 1));
      batch.DeleteRange(db_->models(), records::ModelsPrefix(entry.key),
                        records::ModelsPrefix(entry.key + 1));
    }
  }
  const Graph empty;
  for (const auto& [name, entry] : after.graphs) {
    const Graph* old = SameGraph(before, name, entry.key);
    if (old != entry.graph.get()) {
      batch.Put(records::AboutKey(entry.key), records::EncodeAbout(name, entry));
      PutChanges(batch, entry.key, old == nullptr ? empty : *old, *entry.graph);
    }
  }
  if (!after.log.identity.empty()) {
    batch.Put(records::kLogKey, records::EncodeLogMark(after.log));
  } else if (!before.log.identity.empty()) {
    batch.Delete(records::kLogKey);
  }
  batch.Put(records::kRevisionKey, revision);

  LINKREC_RETURN_IF_ERROR(Write(batch));
  mark_->Write(after.revision);
  return absl::OkStatus();
}

absl::StatusOr<std::map<GraphKey, Revision>> Store::PurgesDue() const {
  const std::shared_lock lock(db_mutex_);
  return ReadPurgeMarks(*db_);
}

absl::Status Store::Purge(GraphKey graph, Revision revision) {
  const std::shared_lock lock(db_mutex_);
  LINKREC_RETURN_IF_ERROR(NeedsRoom());
  const Database& db = *db_;
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.exclusive_manual_compaction = false;
  LINKREC_RETURN_IF_ERROR(Noting(db.Flush()));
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
    LINKREC_RETURN_IF_ERROR(Noting(StatusOf(db->CompactRange(options, family, &from, &to))));
  }
  // A deletion that came meanwhile keeps its mark.
  const std::lock_guard marking(purge_marks_mutex_);
  LINKREC_ASSIGN_OR_RETURN(auto due, ReadPurgeMarks(db));
  return due[graph] > revision ? absl::OkStatus()
                               : Noting(StatusOf(db->Delete({}, records::PurgeKey(graph))));
}

}  // namespace linkrec
