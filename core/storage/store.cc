#include "core/storage/store.h"

#include <optional>
#include <string>

#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/storage/data_folder.h"
#include "core/storage/graph_loader.h"
#include "core/storage/records.h"
#include "rocksdb/db.h"
#include "rocksdb/write_batch.h"

namespace linkrec {
namespace {

// A commit this large is moved from the log to a table at once, to keep restarts quick.
constexpr size_t kFlushBytes = 4 << 20;

rocksdb::Options DatabaseOptions(rocksdb::Env* env, FolderState state) {
  rocksdb::Options options;
  options.env = env;
  options.create_if_missing = state == FolderState::kNew;
  // Recovery stops at the first bad record of the log. RevisionMark tells a torn write from damage.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  options.compression = rocksdb::kLZ4Compression;
  options.max_open_files = 512;
  options.keep_log_file_num = 4;
  options.max_log_file_size = 8 << 20;
  return options;
}

absl::Status Damaged(std::string_view cause) {
  return absl::DataLossError(fmt::format("the store is damaged: {}", cause));
}

absl::Status Unavailable(const rocksdb::Status& status) {
  return status.ok() ? absl::OkStatus() : absl::UnavailableError(status.ToString());
}

absl::Status WriteSynced(rocksdb::DB& db, rocksdb::WriteBatch& batch) {
  rocksdb::WriteOptions synced;
  synced.sync = true;
  LINKREC_RETURN_IF_ERROR(Unavailable(db.Write(synced, &batch)));
  if (batch.GetDataSize() >= kFlushBytes) {
    rocksdb::FlushOptions in_background;
    in_background.wait = false;
    db.Flush(in_background).PermitUncheckedError();  // the log already holds the data
  }
  return absl::OkStatus();
}

absl::StatusOr<Revision> RevisionOf(rocksdb::DB& db) {
  std::string value;
  const rocksdb::Status status = db.Get({}, records::kRevisionKey, &value);
  if (!status.ok() && !status.IsNotFound()) return Damaged(status.ToString());
  return ByteReader(value).Varint();
}

// Looks without writing, because a real open would discard the log beyond a damaged spot.
absl::Status CheckNothingIsLost(const rocksdb::Options& options,
                                const std::filesystem::path& folder) {
  const Revision acknowledged = RevisionMark::Read(folder);
  rocksdb::DB* opened = nullptr;
  // If this fails, the real open says why.
  if (!rocksdb::DB::OpenForReadOnly(options, folder / "db", &opened).ok()) return absl::OkStatus();
  const std::unique_ptr<rocksdb::DB> db(opened);
  LINKREC_ASSIGN_OR_RETURN(const Revision found, RevisionOf(*db));
  if (found >= acknowledged) return absl::OkStatus();
  return Damaged(fmt::format(
      "it had reached revision {}, but its log (db/*.log) is missing or unreadable after revision "
      "{}; restore a backup, or delete {} to go on without the later writes",
      acknowledged, found, RevisionMark::Path(folder).string()));
}

// Deletes every key that starts with `prefix(graph)`.
void DeleteAll(rocksdb::WriteBatch& batch, std::string (*prefix)(GraphKey), GraphKey graph) {
  batch.DeleteRange(prefix(graph), prefix(graph + 1));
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

}  // namespace

Store::Store(rocksdb::DB* db, const std::filesystem::path& folder) : db_(db), mark_(folder) {}

// A store that was closed properly does not depend on its log.
Store::~Store() { db_->Flush({}).PermitUncheckedError(); }

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder,
                                                   rocksdb::Env* env) {
  if (env == nullptr) env = rocksdb::Env::Default();
  LINKREC_ASSIGN_OR_RETURN(const FolderState state, PrepareFolder(*env, folder));
  const rocksdb::Options options = DatabaseOptions(env, state);
  if (state == FolderState::kExisting) LINKREC_RETURN_IF_ERROR(CheckNothingIsLost(options, folder));
  rocksdb::DB* db = nullptr;
  const rocksdb::Status opened = rocksdb::DB::Open(options, folder / "db", &db);
  if (opened.IsCorruption()) return Damaged(opened.ToString());
  if (!opened.ok()) {
    const bool locked = opened.ToString().find("/LOCK: ") != std::string::npos;
    return absl::FailedPreconditionError(
        fmt::format("cannot open the store in {}{}: {}", folder.string(),
                    locked ? " (is another linkrecd using it?)" : "", opened.ToString()));
  }
  std::unique_ptr<Store> store(new Store(db, folder));
  if (state == FolderState::kNew) LINKREC_RETURN_IF_ERROR(SealFolder(*env, folder));
  return store;
}

absl::StatusOr<Catalog> Store::Load() const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> cursor(db_->NewIterator(options));
  Catalog catalog;
  LINKREC_ASSIGN_OR_RETURN(catalog.revision, RevisionOf(*db_));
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
  std::unique_lock marking(purge_marks_mutex_, std::defer_lock);
  for (const auto& [name, entry] : before.graphs) {
    const Graph* kept = SameGraph(after, name, entry.key);
    if (kept == nullptr || kept->names().nameless_count() > entry.graph->names().nameless_count()) {
      if (!marking.owns_lock()) marking.lock();
      batch.Put(records::PurgeKey(entry.key), revision);
    }
    if (kept == nullptr) {
      DeleteAll(batch, records::GraphPrefix, entry.key);
      DeleteAll(batch, records::ModelsPrefix, entry.key);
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
  batch.Put(records::kRevisionKey, revision);

  LINKREC_RETURN_IF_ERROR(WriteSynced(*db_, batch));
  mark_.Write(after.revision);
  return absl::OkStatus();
}

absl::StatusOr<std::map<GraphKey, Revision>> Store::PurgesDue() const {
  std::map<GraphKey, Revision> due;
  const std::unique_ptr<rocksdb::Iterator> cursor(db_->NewIterator({}));
  for (cursor->Seek(records::PurgeKey(0));
       cursor->Valid() && cursor->key()[0] == records::kPurgePrefix; cursor->Next()) {
    due[ByteReader(cursor->key().ToStringView().substr(1)).BigEndian<GraphKey>()] =
        ByteReader(cursor->value().ToStringView()).Varint();
  }
  LINKREC_RETURN_IF_ERROR(Unavailable(cursor->status()));
  return due;
}

absl::Status Store::Purge(GraphKey graph, Revision revision) {
  rocksdb::CompactRangeOptions options;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.exclusive_manual_compaction = false;
  LINKREC_RETURN_IF_ERROR(Unavailable(db_->Flush({})));
  for (const auto prefix : {records::GraphPrefix, records::ModelsPrefix}) {
    const std::string begin = prefix(graph);
    const std::string end = prefix(graph + 1);
    const rocksdb::Slice from(begin);
    const rocksdb::Slice to(end);
    LINKREC_RETURN_IF_ERROR(Unavailable(db_->CompactRange(options, &from, &to)));
  }
  // A deletion that came meanwhile keeps its mark.
  const std::lock_guard lock(purge_marks_mutex_);
  LINKREC_ASSIGN_OR_RETURN(auto due, PurgesDue());
  return due[graph] > revision ? absl::OkStatus()
                               : Unavailable(db_->Delete({}, records::PurgeKey(graph)));
}

absl::Status Store::ChangeModels(GraphKey graph, const ModelChange& change) {
  rocksdb::WriteBatch batch;
  for (const uint64_t version : change.dropped) {
    batch.DeleteRange(records::ModelPieceKey(graph, version, 0),
                      records::ModelPieceKey(graph, version + 1, 0));
  }
  for (size_t at = 0; at < change.body.size(); at += records::kModelPieceBytes) {
    batch.Put(records::ModelPieceKey(graph, change.version, at / records::kModelPieceBytes),
              change.body.substr(at, records::kModelPieceBytes));
  }
  batch.Put(records::ModelIndexKey(graph), change.index);
  return WriteSynced(*db_, batch);
}

absl::Status Store::DropModels(GraphKey graph) {
  rocksdb::WriteBatch batch;
  DeleteAll(batch, records::ModelsPrefix, graph);
  return WriteSynced(*db_, batch);
}

absl::StatusOr<std::string> Store::ReadModelIndex(GraphKey graph) const {
  std::string index;
  const rocksdb::Status status = db_->Get({}, records::ModelIndexKey(graph), &index);
  if (!status.ok() && !status.IsNotFound()) return Damaged(status.ToString());
  return index;
}

absl::StatusOr<std::string> Store::ReadModel(GraphKey graph, uint64_t version) const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  std::string body;
  for (uint32_t number = 0;; ++number) {
    std::string piece;
    const rocksdb::Status status =
        db_->Get(options, records::ModelPieceKey(graph, version, number), &piece);
    if (status.IsNotFound()) return body;
    if (!status.ok()) return Damaged(status.ToString());
    body += piece;
  }
}

}  // namespace linkrec
