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

// The number that follows the first byte of a graph's, a model's or a purge mark's key.
GraphKey GraphOfKey(std::string_view key) {
  return ByteReader(key.substr(1)).BigEndian<GraphKey>();
}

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
  std::optional<Graph> graph = std::move(loader).Finish();
  if (!graph)
    return Damaged(fmt::format("graph {} lacks nodes, links or rules", Quoted(about->name)));
  catalog.graphs[about->name] = {key, std::make_shared<const Graph>(*std::move(graph)),
                                 about->edits_at_import};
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
  unreadable = false;
  LINKREC_RETURN_IF_ERROR(status);
  if (catalog.revision == 0 && !catalog.graphs.empty()) return Damaged("it has no revision");
  const std::optional<LogMark> mark = position ? records::DecodeLogMark(*position) : LogMark();
  if (!mark) return Damaged("its position in the replicas' log is malformed");
  catalog.log = *mark;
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

// Whether a table that the database does not list has writes that the database lacks.
absl::StatusOr<bool> HasLostWrites(const Database& db, const std::string& table,
                                   const Catalog& catalog,
                                   const std::optional<records::Checksum>& stored) {
  const OnNoMemory waiting(OnNoMemory::kWait);
  rocksdb::SstFileReader reader(db->GetOptions());
  LINKREC_RETURN_IF_ERROR(StatusOf(reader.Open(db->GetName() + "/" + table)));
  Cursor cursor(reader.NewIterator({}));
  const auto value_of = [&](std::string_view key) {
    cursor.Seek(key);
    return std::string(cursor.IsAt(key) && cursor.key() == key ? cursor.value() : "");
  };
  if (ByteReader(value_of(records::kRevisionKey)).Varint() > catalog.revision) return true;
  if (stored) {
    const auto theirs = records::DecodeChecksum(value_of(records::kChecksumKey));
    return theirs && theirs->writes > stored->writes;
  }
  // Without a checksum, each graph of the table must be known to have moved on or been deleted.
  LINKREC_ASSIGN_OR_RETURN(const auto deletions, ReadPurgeMarks(db));
  for (cursor.Seek(""); cursor.IsAt(records::kGraphPrefix);) {
    const GraphKey key = GraphOfKey(cursor.key());
    if (const auto about = records::DecodeAbout(value_of(records::AboutKey(key)))) {
      const CatalogEntry* entry = SameGraph(catalog, about->name, key);
      if (entry == nullptr ? !deletions.contains(key) : entry->graph->edit_count() < about->edits)
        return true;
    }
    cursor.Seek(records::GraphPrefix(key + 1));
  }
  LINKREC_RETURN_IF_ERROR(cursor.status());
  return false;
}

absl::Status ManifestLacks(const std::string& table) {
  return Damaged(fmt::format(
      "its list of files (db/MANIFEST-*) is cut short or garbled, and leaves out db/{}, which is "
      "intact and holds acknowledged writes",
      table));
}

// For contents that were found to lack something from the middle of their history.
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
  for (const std::string& table : unlisted) {
    LINKREC_ASSIGN_OR_RETURN(const bool lost, HasLostWrites(db, table, contents.catalog, stored));
    if (lost) return ManifestLacks(table);
  }
  if (stored && stored->graphs != found.graphs)
    return ExplainGap(unlisted, "its graphs do not match the checksum that was stored with them");
  // Models that differ are only a reason to stop where opening would delete the right ones.
  if (stored && contents.models_readable && stored->models != found.models && !unlisted.empty())
    return ManifestLacks(unlisted[0]);
  if (found.revision < noted.revision || (stored && stored->writes < noted.writes)) {
    return Damaged(
        fmt::format("it had reached revision {}, but its log (db/*.log) is missing or unreadable "
                    "after revision "
                    "{}; to go on without the later writes, delete {}",
                    noted.revision, found.revision, RevisionMark::Path(folder).string()));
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
    rocksdb::SstFileReader reader(db->GetOptions());
    absl::Status intact = StatusOf(reader.Open(db->GetName() + "/" + file));
    if (intact.ok()) intact = StatusOf(reader.VerifyChecksum());
    // A table that was still being written looks damaged, and holds nothing that is not elsewhere.
    if (absl::IsDataLoss(intact)) continue;
    LINKREC_RETURN_IF_ERROR(intact);
    unlisted.push_back(file);
  }
  return unlisted;
}

absl::StatusOr<std::map<GraphKey, Revision>> ReadPurgeMarks(const Database& db) {
  std::map<GraphKey, Revision> due;
  Cursor cursor = db.Scan(db->DefaultColumnFamily());
  for (cursor.Seek(records::PurgeKey(0)); cursor.IsAt(records::kPurgePrefix); cursor.Next()) {
    due[GraphOfKey(cursor.key())] = ByteReader(cursor.value()).Varint();
  }
  LINKREC_RETURN_IF_ERROR(cursor.status());
  return due;
}

}  // namespace linkrec
