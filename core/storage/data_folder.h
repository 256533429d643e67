// The folder around the database:
//
//   FORMAT   "linkrec store format N". A plain file, so that it can be read without letting
//            RocksDB touch a store of another version.
//   db/      RocksDB
//   REVISION the latest acknowledged revision, or one shortly before it; see RevisionMark
//
// A new store starts with FORMAT.new, which is renamed once db/ exists. So a crash during creation
// is told apart from a store that has lost a part.
//
// A store that replaces a damaged one is written in rebuilding/. Once that is renamed to rebuilt/,
// it is the store that counts. Its parts are then moved up one by one, which the next start
// finishes after a crash.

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
  // Fails at once if another process holds the lock.
  static absl::StatusOr<FolderLock> Take(const std::filesystem::path& folder);

  FolderLock(FolderLock&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  ~FolderLock();

  // Whether the path still leads to the folder that was locked.
  bool IsAt(const std::filesystem::path& folder) const;

 private:
  explicit FolderLock(int file) : file_(file) {}

  int file_;
};

// A social graph is private, so a folder that is new or empty becomes its owner's alone.
absl::Status CreatePrivateFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Fails unless the folder holds a store of this format or an earlier one.
absl::Status CheckVersion(rocksdb::Env& env, const std::filesystem::path& folder);

// Does the same for a store that is open, where a wrong version can only be damage.
absl::Status CheckFormatFile(rocksdb::Env& env, const std::filesystem::path& folder);

// Makes the store in the folder one of this format, if it is not; see format.h. It is atomic, and
// fails with DISK_FULL if there is no room.
absl::Status MigrateFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Checks the format version, or starts a new store where `folder` is empty. Changes
// nothing in a folder that it refuses.
absl::StatusOr<FolderState> PrepareFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Completes a new store, once its database exists.
absl::Status SealFolder(rocksdb::Env& env, const std::filesystem::path& folder);

// Where a store is put together, inside the data folder, before it is moved into place.
inline constexpr char kStagingFolder[] = "restoring";

inline constexpr char kRebuildingFolder[] = "rebuilding";

// Lets the complete, closed store in kRebuildingFolder take the place of the folder's own.
absl::Status ReplaceByRebuiltStore(rocksdb::Env& env, const std::filesystem::path& folder);
// Finishes that if it was interrupted, and otherwise does nothing.
absl::Status AdoptRebuiltStore(rocksdb::Env& env, const std::filesystem::path& folder);
// Returns the folder itself, or the rebuilt store that is about to take its place.
std::filesystem::path FolderOfCurrentStore(const std::filesystem::path& folder);

// Fails if the folder holds a store, or a part of one, unless `replace` is set.
absl::Status CheckRoomForStore(const std::filesystem::path& folder, bool replace);

// Deletes the store in `to`, if any, and moves the one in `from` there. If that is interrupted,
// `to` is left without a FORMAT file, so no server starts on it.
absl::Status MoveStore(rocksdb::Env& env, const std::filesystem::path& from,
                       const std::filesystem::path& to);

}  // namespace linkrec
