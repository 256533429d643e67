#include "core/storage/store_reader.h"

#include <algorithm>
#include <optional>

#include "absl/strings/escaping.h"
#include "core/base/attempt.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/storage/graph_loader.h"
#include "core/storage/records.h"
#include "core/storage/revision_mark.h"
#include "rocksdb/sst_file_reader.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

using records::GraphOfKey;

// Reads the graph whose first record `cursor` is at, and leaves it after the last.
absl::Status LoadGraph(Cursor& cursor, Catalog& catalog) {
  const GraphKey key = GraphOfKey(cursor.key());
  const auto about = records::DecodeAbout(cursor.value());
  if (cursor.key() != records::AboutKey(key) || !about) {
    return Damaged(
        fmt::format("unexpected record {}", absl::BytesToHexString(std::string(cursor.key()))));
  }
  GraphLoader loader(*about);
  const std::string prefix = records::GraphPrefix(key);
  for (cursor.Next(); cursor.IsAt(prefix); cursor.Next()) {
    const ByteReader rest(cursor.key().substr(prefix.size()));
    if (!loader.Add(rest, cursor.value())) {
      return Damaged(
          fmt::format("malformed record {}", absl::BytesToHexString(std::string(cursor.key()))));
    }
  }
  std::optional<CatalogEntry> graph = std::move(loader).Finish(key);
  if (!graph)
    return Damaged(fmt::format("graph {} lacks nodes, links or rules", Quoted(about->name)));
  catalog.graphs[about->name] = *std::move(graph);
  return absl::OkStatus();
}

// Sets `unreadable` if it is RocksDB that failed, and not the records that do not fit together.
absl::StatusOr<Catalog> ReadCatalog(const Database& db, bool& unreadable) {
  unreadable = true;
  Catalog catalog;
  LINKREC_ASSIGN_OR_RETURN(catalog.revision, db.ReadRevision());
  LINKREC_ASSIGN_OR_RETURN(const std::optional<std::string> position, db.Get(records::kLogKey));
  Cursor cursor = db.Scan(db->DefaultColumnFamily());
  absl::Status status;
  cursor.Seek("");
  while (status.ok() && cursor.IsAt(records::kGraphPrefix)) {
    status = LoadGraph(cursor, catalog);
  }
  LINKREC_RETURN_IF_ERROR(cursor.status());
  for (cursor.Seek({&records::kReceiptPrefix, 1}); cursor.IsAt(records::kReceiptPrefix);
       cursor.Next()) {
    if (!records::LoadReceipt(cursor.key(), cursor.value(), catalog.receipts))
      status.Update(Damaged("the receipt of a write is malformed"));
  }
  LINKREC_RETURN_IF_ERROR(cursor.status());
  unreadable = false;
  LINKREC_RETURN_IF_ERROR(status);
  if (catalog.revision == 0 && !catalog.graphs.empty()) return Damaged("it has no revision");
  const std::optional<LogMark> mark = position ? records::DecodeLogMark(*position) : LogMark();
  if (!mark) return Damaged("its position in the replicas' log is malformed");
  catalog.log = *mark;
  DerivePublicGraphs({}, catalog);
  return catalog;
}

absl::Status AddModelIndexes(const Database& db, Inventory& inventory) {
  Cursor cursor = db.Scan(db.models());
  for (cursor.Seek(records::ModelsPrefix(0)); cursor.IsAt(records::kModelsPrefix);) {
    const GraphKey graph = GraphOfKey(cursor.key());
    LINKREC_ASSIGN_OR_RETURN(const auto index, db.Get(records::ModelIndexKey(graph)));
    inventory.SetModelIndex(graph, index.value_or(""));
    cursor.Seek(records::ModelsPrefix(graph + 1));
  }
  return cursor.status();
}

absl::StatusOr<StoreContents> WithInventory(const Database& db, Catalog catalog) {
  StoreContents contents{std::move(catalog)};
  contents.inventory.ChangeGraphs({}, contents.catalog);
  const absl::Status models = AddModelIndexes(db, contents.inventory);
  if (!models.ok() && !absl::IsDataLoss(models)) return models;
  contents.models_readable = models.ok();
  return contents;
}

// One table, read by itself.
class TableReader {
 public:
  static absl::StatusOr<TableReader> Open(const Database& db, const std::string& table) {
    auto file = std::make_unique<rocksdb::SstFileReader>(db->GetOptions());
    LINKREC_RETURN_IF_ERROR(StatusOf(file->Open(db->GetName() + "/" + table)));
    return TableReader(std::move(file));
  }

  absl::Status Verify() { return StatusOf(file_->VerifyChecksum()); }
  Cursor& cursor() { return cursor_; }

  // Moves the cursor. Empty if the table has no such record.
  std::string Get(std::string_view key) {
    cursor_.Seek(key);
    return std::string(cursor_.IsAt(key) && cursor_.key() == key ? cursor_.value() : "");
  }
  Revision ReadRevision() { return ByteReader(Get(records::kRevisionKey)).Varint(); }

 private:
  explicit TableReader(std::unique_ptr<rocksdb::SstFileReader> file)
      : file_(std::move(file)), cursor_(file_->NewIterator({})) {}

  std::unique_ptr<rocksdb::SstFileReader> file_;
  Cursor cursor_;
};

// What a table that the database does not list is compared with.
struct Loaded {
  const StoreContents& contents;
  std::optional<records::Checksum> stored;
  Revision latest_table;  // the revision of the newest table that the database lists
};

// Whether such a table has writes that the database lacks. A crash can also leave a table whose
// writes are all in the log or in other tables, or are out of date.
absl::StatusOr<bool> HasLostWrites(const Database& db, const std::string& table,
                                   const Loaded& loaded) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  const auto& [contents, stored, latest_table] = loaded;
  LINKREC_ASSIGN_OR_RETURN(TableReader reader, TableReader::Open(db, table));
  const Revision revision = reader.ReadRevision();
  const auto theirs = records::DecodeChecksum(reader.Get(records::kChecksumKey));
  if (revision > contents.catalog.revision) return true;
  if (stored && theirs && theirs->revision == stored->revision && theirs->writes > stored->writes)
    return true;

  Cursor& cursor = reader.cursor();
  if (stored) {
    // The graphs are proven by their sum. Models are lost if their sum only comes out right
    // with the indexes of this table.
    if (!contents.models_readable || stored->models == contents.inventory.checksum().models)
      return false;
    Inventory completed = contents.inventory;
    for (cursor.Seek(records::ModelsPrefix(0)); cursor.IsAt(records::kModelsPrefix);
         cursor.Next()) {
      const GraphKey graph = GraphOfKey(cursor.key());
      if (cursor.key() == records::ModelIndexKey(graph))
        completed.SetModelIndex(graph, cursor.value());
    }
    LINKREC_RETURN_IF_ERROR(cursor.status());
    return stored->models == completed.checksum().models;
  }
  // Without a checksum, each graph of a newer table must be known to have moved on or been deleted.
  if (revision <= latest_table) return false;
  LINKREC_ASSIGN_OR_RETURN(const auto deletions, ReadPendingErasures(db));
  for (cursor.Seek(""); cursor.IsAt(records::kGraphPrefix);) {
    const GraphKey key = GraphOfKey(cursor.key());
    if (const auto about = records::DecodeAbout(reader.Get(records::AboutKey(key)))) {
      const CatalogEntry* entry = SameGraph(contents.catalog, about->name, key);
      if (entry == nullptr ? !deletions.contains(key) : entry->graph->edit_count() < about->edits)
        return true;
    }
    cursor.Seek(records::GraphPrefix(key + 1));
  }
  LINKREC_RETURN_IF_ERROR(cursor.status());
  return false;
}

absl::StatusOr<Revision> LatestTableRevision(const Database& db) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  Revision latest = 0;
  for (const std::string& table : db.Tables()) {
    LINKREC_ASSIGN_OR_RETURN(TableReader reader, TableReader::Open(db, table));
    latest = std::max(latest, reader.ReadRevision());
  }
  return latest;
}

absl::Status ManifestLacks(const std::string& table) {
  return Damaged(fmt::format(
      "its list of files (db/MANIFEST-*) is cut short or garbled, and leaves out db/{}, which is "
      "intact and holds acknowledged writes",
      table));
}

// Returns the error for contents that lack something from the middle of their history.
absl::Status ExplainGap(const std::vector<std::string>& unlisted, std::string_view finding) {
  if (!unlisted.empty()) return ManifestLacks(unlisted[0]);
  return Damaged(fmt::format("{}; one of its logs (db/*.log) may be missing or cut", finding));
}

}  // namespace

absl::StatusOr<StoreContents> ReadContents(const Database& db) {
  bool unreadable = false;
  LINKREC_ASSIGN_OR_RETURN(Catalog catalog, ReadCatalog(db, unreadable));
  return WithInventory(db, std::move(catalog));
}

absl::StatusOr<StoreContents> ReadAndProveWhole(const Database& db, const fs::path& folder) {
  LINKREC_ASSIGN_OR_RETURN(const RevisionMark::Reached noted, RevisionMark::Read(folder));
  LINKREC_ASSIGN_OR_RETURN(const std::vector<std::string> unlisted, UnlistedTables(db));
  bool unreadable = false;
  absl::StatusOr<Catalog> catalog = ReadCatalog(db, unreadable);
  if (!catalog.ok())
    return unreadable || unlisted.empty() ? catalog.status() : ManifestLacks(unlisted[0]);
  LINKREC_ASSIGN_OR_RETURN(StoreContents contents, WithInventory(db, *std::move(catalog)));

  LINKREC_ASSIGN_OR_RETURN(const std::optional<records::Checksum> stored, db.ReadChecksum());
  const records::Checksum found = contents.inventory.checksum();
  Loaded loaded{contents, stored, 0};
  if (!stored && !unlisted.empty()) {
    LINKREC_ASSIGN_OR_RETURN(loaded.latest_table, LatestTableRevision(db));
  }
  for (const std::string& table : unlisted) {
    LINKREC_ASSIGN_OR_RETURN(const bool lost, HasLostWrites(db, table, loaded));
    if (lost) return ManifestLacks(table);
  }
  if (stored && stored->graphs != found.graphs)
    return ExplainGap(unlisted, "its graphs do not match the checksum that was stored with them");
  const std::string mark = RevisionMark::Path(folder);
  if (found.revision < noted.revision) {
    return Damaged(fmt::format(
        "it had reached revision {}, but its log (db/*.log) is missing or unreadable after "
        "revision {}; to go on without the later writes, delete {}",
        noted.revision, found.revision, mark));
  }
  if (stored && stored->writes < noted.writes) {
    return Damaged(fmt::format(
        "the end of its log (db/*.log) is missing or unreadable. That held no link or rule, but a "
        "change of a model or of a replica's position; to go on without it, delete {}",
        mark));
  }
  contents.inventory.set_writes(stored ? stored->writes : noted.writes);
  return contents;
}

absl::StatusOr<std::vector<std::string>> UnlistedTables(const Database& db) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  std::vector<std::string> files;
  LINKREC_RETURN_IF_ERROR(StatusOf(db->GetEnv()->GetChildren(db->GetName(), &files)));
  std::ranges::sort(files);
  const std::set<std::string> listed = db.Tables();
  std::vector<std::string> unlisted;
  for (const std::string& file : files) {
    if (!file.ends_with(".sst") || listed.contains(file)) continue;
    absl::StatusOr<TableReader> reader = TableReader::Open(db, file);
    const absl::Status intact = reader.ok() ? reader->Verify() : reader.status();
    // A table that was still being written looks damaged, and holds nothing that is not elsewhere.
    if (absl::IsDataLoss(intact)) continue;
    LINKREC_RETURN_IF_ERROR(intact);
    unlisted.push_back(file);
  }
  return unlisted;
}

absl::StatusOr<PendingErasures> ReadPendingErasures(const Database& db) {
  PendingErasures due;
  Cursor cursor = db.Scan(db->DefaultColumnFamily());
  for (cursor.Seek(records::ErasureKey(0)); cursor.IsAt(records::kErasurePrefix); cursor.Next()) {
    due[GraphOfKey(cursor.key())] = records::DecodePendingErasure(cursor.value());
  }
  LINKREC_RETURN_IF_ERROR(cursor.status());
  return due;
}

}  // namespace linkrec
