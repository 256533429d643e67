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
#include <utility>

#include "absl/status/statusor.h"

namespace rocksdb {
class Env;
}

namespace linkrec {

enum class FolderState { kNew, kExisting };

// Keeps other processes that ask for it out of a folder, until it is destroyed.
class FolderLock {
 public:
  // Fails at once if another has it.
  static absl::StatusOr<FolderLock> Take(const std::filesystem::path& folder);

  FolderLock(FolderLock&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  ~FolderLock();

 private:
  explicit FolderLock(int file) : file_(file) {}

  int file_;
};

// A social graph is private, so a folder that is new or empty becomes its owner's alone.
absl::Status CreatePrivateFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Fails unless the folder holds a store of this format version.
absl::Status CheckVersion(rocksdb::Env& env, const std::filesystem::path& folder);

// Checks the format version, or starts a new store where `folder` is empty. Changes
// nothing in a folder that it refuses.
absl::StatusOr<FolderState> PrepareFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Completes a new store, once its database exists.
absl::Status SealFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Where a store is put together, inside the data folder, before it is moved into place.
inline constexpr char kStagingFolder[] = "restoring";

// Fails if the folder holds a store, or a part of one, unless `replace` is set.
absl::Status CheckRoomForStore(const std::filesystem::path& folder, bool replace);

// Deletes the store in `to`, if any, and moves the one in `from` there. If that is interrupted,
// `to` is left without a FORMAT file, so no server starts on it.
absl::Status MoveStore(rocksdb::Env& env, const std::filesystem::path& from,
                       const std::filesystem::path& to);

}  // namespace linkrec
