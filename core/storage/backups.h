#pragma once

#include <filesystem>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/progress.h"
#include "core/storage/store.h"

namespace linkrec {

struct BackupInfo {
  uint32_t id = 0;
  Time time = 0;
  uint64_t bytes = 0;     // some of them shared with other backups
  Revision revision = 0;  // it holds this one or a later one
};

// A folder of backups by RocksDB's BackupEngine, which share the files that have not changed.
class Backups {
 public:
  explicit Backups(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Backs up the store while it is in use, verifies the copy by checksum, and then deletes all but
  // the newest `kept` and those of a later revision. Fails at once if another is being made.
  // Where the store's files are damaged, it backs up what `from_memory` writes instead.
  absl::StatusOr<BackupInfo> Create(const Store& store, Store::Filler from_memory, uint32_t kept,
                                    const Progress& progress = {}) const;

  // Returns the backups, oldest first.
  absl::StatusOr<std::vector<BackupInfo>> List() const;

  // Restores a backup, the newest for id 0, into a data folder that no server is using. Changes
  // nothing there until `check` has accepted the restored store, nor if the folder holds a store
  // and `replace` is false.
  absl::StatusOr<BackupInfo> Restore(
      uint32_t id, const std::filesystem::path& data, bool replace,
      absl::FunctionRef<absl::Status(const std::filesystem::path&)> check) const;

 private:
  const std::filesystem::path folder_;
};

}  // namespace linkrec
