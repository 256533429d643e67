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
  // The default would drop, without a word, every write after a damaged spot in the log.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.compression = rocksdb::kLZ4Compression;
  options.max_open_files = 512;
  options.keep_log_file_num = 4;
  options.max_log_file_size = 8 << 20;
  return options;
}

absl::Status Damaged(std::string_view cause) {
  return absl::DataLossError(fmt::format("the store is damaged: {}", cause));
}

void PutChanges(rocksdb::WriteBatch& batch, const std::string& name, GraphKey key,
                const Graph& before, const Graph& after) {
  batch.Put(records::AboutKey(key), records::EncodeAbout({name, after.undirected(),
                                                          after.node_count(), after.link_count()}));
  if (after.node_count() > before.node_count()) {
    for (size_t page = before.node_count() / records::kNamesPerPage;
         page * records::kNamesPerPage < after.node_count(); ++page) {
      batch.Put(records::NamesKey(key, page), records::EncodeNames(after, page));
    }
  }
  const NeighborList none;
  after.ForEachEditedSource(before, [&](NodeId source) {
    after.Out(source).DiffRuns(
        source < before.node_count() ? before.Out(source) : none,
        [&](Run run) {
          batch.Put(records::RunKey(key, source, run.nodes[0]), records::EncodeRun(run));
        },
        [&](NodeId first) { batch.Delete(records::RunKey(key, source, first)); });
  });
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
    ByteReader rest(cursor.key().ToStringView().substr(prefix.size()));
    const std::string_view value = cursor.value().ToStringView();
    const auto kind = rest.BigEndian<uint8_t>();
    if (!(kind == records::kRun && loader.AddRun(rest, value)) &&
        !(kind == records::kNames && loader.AddNames(rest, value))) {
      return Damaged(fmt::format("malformed record {}", cursor.key().ToString(true)));
    }
  }
  std::optional<Graph> graph = std::move(loader).Finish();
  if (!graph) return Damaged(fmt::format("graph {} lacks nodes or links", Quoted(about->name)));
  catalog.graphs[about->name] = {key, std::make_shared<const Graph>(*std::move(graph))};
  return absl::OkStatus();
}

}  // namespace

Store::Store(rocksdb::DB* db) : db_(db) {}
Store::~Store() = default;

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& folder,
                                                   rocksdb::Env* env) {
  if (env == nullptr) env = rocksdb::Env::Default();
  LINKREC_ASSIGN_OR_RETURN(const FolderState state, PrepareFolder(*env, folder));
  rocksdb::DB* db = nullptr;
  const rocksdb::Status opened = rocksdb::DB::Open(DatabaseOptions(env, state), folder / "db", &db);
  if (opened.IsCorruption()) return Damaged(opened.ToString());
  if (!opened.ok()) {
    const bool locked = opened.ToString().find("/LOCK: ") != std::string::npos;
    return absl::FailedPreconditionError(
        fmt::format("cannot open the store in {}{}: {}", folder.string(),
                    locked ? " (is another linkrecd using it?)" : "", opened.ToString()));
  }
  std::unique_ptr<Store> store(new Store(db));
  if (state == FolderState::kNew) LINKREC_RETURN_IF_ERROR(SealFolder(*env, folder));
  return store;
}

absl::StatusOr<Catalog> Store::Load() const {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> cursor(db_->NewIterator(options));
  Catalog catalog;
  absl::Status status;
  for (cursor->SeekToFirst(); cursor->Valid() && status.ok();) {
    if (cursor->key() == records::kRevisionKey) {
      catalog.revision = ByteReader(cursor->value().ToStringView()).Varint();
      cursor->Next();
    } else {
      status = LoadGraph(*cursor, catalog);
    }
  }
  if (!cursor->status().ok()) return Damaged(cursor->status().ToString());
  LINKREC_RETURN_IF_ERROR(status);
  if (catalog.revision == 0 && !catalog.graphs.empty()) return Damaged("it has no revision");
  return catalog;
}

absl::Status Store::Commit(const Catalog& before, const Catalog& after) {
  rocksdb::WriteBatch batch;
  for (const auto& [name, entry] : before.graphs) {
    if (SameGraph(after, name, entry.key) == nullptr) {
      batch.DeleteRange(records::GraphPrefix(entry.key), records::GraphPrefix(entry.key + 1));
    }
  }
  const Graph empty;
  for (const auto& [name, entry] : after.graphs) {
    const Graph* old = SameGraph(before, name, entry.key);
    if (old != entry.graph.get()) {
      PutChanges(batch, name, entry.key, old == nullptr ? empty : *old, *entry.graph);
    }
  }
  std::string revision;
  PutVarint(revision, after.revision);
  batch.Put(records::kRevisionKey, revision);

  rocksdb::WriteOptions synced;
  synced.sync = true;
  if (const rocksdb::Status written = db_->Write(synced, &batch); !written.ok()) {
    return absl::UnavailableError(written.ToString());
  }
  if (batch.GetDataSize() >= kFlushBytes) {
    rocksdb::FlushOptions in_background;
    in_background.wait = false;
    db_->Flush(in_background).PermitUncheckedError();  // the log already holds the data
  }
  return absl::OkStatus();
}

}  // namespace linkrec
