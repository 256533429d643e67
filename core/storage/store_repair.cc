// The parts of Store that find damage to its files while it is open, and replace those files.

#include "absl/cleanup/cleanup.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/storage/database.h"
#include "core/storage/store.h"

namespace linkrec {
namespace {

// Whether the files, read as the next start would read them, name the tables that are in use.
absl::Status CheckListOfTables(const Database& db, const std::filesystem::path& folder) {
  LINKREC_RETURN_IF_ERROR(StatusOf(db->PauseBackgroundWork()));
  const absl::Cleanup resume = [&] { db->ContinueBackgroundWork().PermitUncheckedError(); };
  LINKREC_ASSIGN_OR_RETURN(const auto as_stored,
                           Database::Open(*db->GetEnv(), folder, Database::Mode::kRead));
  if (as_stored->Tables() == db.Tables()) return absl::OkStatus();
  return Damaged("its list of files (db/MANIFEST-*) is cut short or garbled");
}

}  // namespace

absl::Status Store::CheckFolderIsOwn() const {
  if (lock_.IsAt(folder_)) return absl::OkStatus();
  return NoteFault(Damaged(fmt::format(
      "its folder {} has been moved, deleted or replaced, and what is there now is left alone",
      folder_.string())));
}

absl::Status Store::Verify() const {
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  const ReaderLock lock(db_mutex_);
  const OnNoMemory waiting(OnNoMemory::kWait);
  const auto verify = [&]() -> absl::Status {
    db_mutex_.AssertReaderHeld();
    // After a failed write, RocksDB's list of tables may rightly differ from the stored one.
    const bool settled = !needs_room_ && NoteFault(db_->Flush()).ok();
    LINKREC_RETURN_IF_ERROR(damage());
    LINKREC_RETURN_IF_ERROR(CheckFormatFile(env_, folder_));
    if (settled) {
      const MutexLock no_rewriting(compaction_mutex_);
      LINKREC_RETURN_IF_ERROR(CheckListOfTables(*db_, folder_));
    }
    return StatusOf((*db_)->VerifyChecksum());
  };
  absl::Status status = verify();
  for (int attempt = 1; IsDeviceError(status) && attempt < kReadAttempts; ++attempt)
    status = verify();
  return NoteFault(IsDeviceError(status) ? Damaged(MessageOf(status)) : status);
}

absl::Status Store::Rebuild(Filler fill) {
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  const std::filesystem::path scratch = folder_ / kRebuildingFolder;
  std::error_code ignored;
  std::filesystem::remove_all(scratch, ignored);
  const absl::Cleanup tidy = [&] { std::filesystem::remove_all(scratch, ignored); };
  LINKREC_ASSIGN_OR_RETURN(auto fresh, Open(scratch, &env_));
  LINKREC_RETURN_IF_ERROR(fill(*fresh));
  LINKREC_RETURN_IF_ERROR(fresh->Verify());

  const OnNoMemory waiting(OnNoMemory::kWait);
  MutexLock taking(fresh->write_mutex_);
  Inventory inventory = std::move(fresh->inventory_);
  taking.Unlock();
  fresh.reset();
  const WriterLock lock(db_mutex_);
  LINKREC_RETURN_IF_ERROR(CheckFolderIsOwn());
  // The old database must be closed before other files take its place, or it would delete them.
  LINKREC_RETURN_IF_ERROR(OpenForReading(scratch));
  LINKREC_RETURN_IF_ERROR(ReplaceByRebuiltStore(env_, folder_));
  {
    const MutexLock writing(write_mutex_);
    inventory_ = std::move(inventory);
    inventory_is_current_ = true;
    in_doubt_.reset();
  }
  LINKREC_RETURN_IF_ERROR(OpenForWriting(FolderState::kExisting));
  const MutexLock clearing(status_mutex_);
  damage_ = absl::OkStatus();
  pending_erasures_.clear();
  return absl::OkStatus();
}

}  // namespace linkrec
