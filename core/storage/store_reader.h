#pragma once

// Reading a whole database, and proving that nothing of it is lost. Only this folder uses it.

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"
#include "core/storage/database.h"
#include "core/storage/inventory.h"

namespace linkrec {

struct StoreContents {
  Catalog catalog;
  Inventory inventory;  // of what was read
  // Damage to the models alone does not keep the graphs from being served.
  bool models_readable = true;
};

// Reads every graph. Fails rather than return a part of one.
absl::StatusOr<StoreContents> ReadContents(const Database& db);

// Does the same for the database of a data folder, which must be open only for reading. Also fails,
// as damaged, unless it holds all that was ever acknowledged. Only then may RocksDB open it for
// writing, because that deletes the tables and logs that it does not know to need.
absl::StatusOr<StoreContents> ReadAndProveWhole(const Database& db,
                                                const std::filesystem::path& folder);

// Returns the intact tables in the folder that the database does not list. A crash leaves such
// tables, but so does damage to the list.
absl::StatusOr<std::vector<std::string>> UnlistedTables(const Database& db);

absl::StatusOr<PendingErasures> ReadPendingErasures(const Database& db);

}  // namespace linkrec
