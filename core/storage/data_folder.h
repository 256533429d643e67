// The folder around the database:
//
//   FORMAT   "linkrec store format N". A plain file, so that it can be read without letting
//            RocksDB touch a store of another version.
//   db/      RocksDB
//   REVISION the latest acknowledged revision, or one shortly before it; see RevisionMark
//
// A new store starts with FORMAT.new, which is renamed once db/ exists. So a crash during creation
// is told apart from a store that has lost a part.

#pragma once

#include <filesystem>

#include "absl/status/statusor.h"

namespace rocksdb {
class Env;
}

namespace linkrec {

enum class FolderState { kNew, kExisting };

// Checks the format version, or starts a new store where `folder` is missing or empty. Changes
// nothing in a folder that it refuses.
absl::StatusOr<FolderState> PrepareFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Completes a new store, once its database exists.
absl::Status SealFolder(rocksdb::Env& env, const std::filesystem::path& folder);

}  // namespace linkrec
