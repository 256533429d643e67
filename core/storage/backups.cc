#include "core/storage/backups.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "core/base/attempt.h"
#include "core/base/bytes.h"
#include "core/base/error.h"
#include "core/storage/database.h"
#include "core/storage/records.h"
#include "rocksdb/utilities/backup_engine.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

// Holds a store that is written from memory, while it is being backed up.
constexpr char kScratchFolder[] = "from-memory";

absl::Status Check(std::string_view what, const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return Error(Reason::kBackupFailed, "cannot {}: {}", what, status.ToString());
}

// A backup's own note: the store's format version and its revision, as varints.
std::string Note(Revision revision) {
  std::string note;
  PutVarint(note, kStoreFormat);
  PutVarint(note, revision);
  return note;
}

BackupInfo InfoOf(const rocksdb::BackupInfo& backup) {
  ByteReader note(backup.app_metadata);
  note.Varint();
  return {backup.backup_id, backup.timestamp, backup.size, note.Varint()};
}

absl::StatusOr<std::unique_ptr<rocksdb::BackupEngineReadOnly>> OpenToRead(const fs::path& folder) {
  rocksdb::BackupEngineReadOnly* engine = nullptr;
  LINKREC_RETURN_IF_ERROR(Check(
      "read the backups", rocksdb::BackupEngineReadOnly::Open(rocksdb::BackupEngineOptions(folder),
                                                              rocksdb::Env::Default(), &engine)));
  return std::unique_ptr<rocksdb::BackupEngineReadOnly>(engine);
}

bool HasBackups(const fs::path& folder) {
  std::error_code error;
  return fs::exists(folder / "meta", error) || error;
}

// Calls `use` with the store's own database, or with a new one in `scratch` if that is not sound.
absl::Status WithSoundDatabase(const Store& store, Store::Filler from_memory,
                               const fs::path& scratch,
                               absl::FunctionRef<absl::Status(const Database&)> use) {
  std::error_code ignored;
  fs::remove_all(scratch, ignored);
  const absl::Status verified = store.Verify();
  if (verified.ok()) return store.WithDatabase(use);
  if (store.damage().ok())
    return Error(Reason::kBackupFailed, "cannot verify the store now: {}", MessageOf(verified));
  const absl::Cleanup tidy = [&] { fs::remove_all(scratch, ignored); };
  const absl::StatusOr<std::unique_ptr<Store>> copy = Store::Open(scratch);
  absl::Status written =
      copy.ok() ? Attempt("the copy", [&] { return from_memory(**copy); }) : copy.status();
  if (written.ok()) written = (*copy)->Verify();
  if (written.ok()) return (*copy)->WithDatabase(use);
  return Error(Reason::kBackupFailed,
               "the store's files are damaged, and its copy in memory could not be written to "
               "--backup-dir: {}",
               MessageOf(written));
}

}  // namespace

absl::StatusOr<BackupInfo> Backups::Create(const Store& store, Store::Filler from_memory,
                                           uint32_t kept, const Progress& progress) const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  rocksdb::Env& env = *rocksdb::Env::Default();
  if (const absl::Status made = CreatePrivateFolder(env, folder_); !made.ok()) {
    return Error(Reason::kBackupFailed, "{}", MessageOf(made));
  }
  const absl::StatusOr<FolderLock> lock = FolderLock::Take(folder_);
  if (!lock.ok())
    return Error(Reason::kBackupFailed,
                 "--backup-dir is in use: by another backup or restore, or as a store");
  rocksdb::BackupEngine* opened = nullptr;
  LINKREC_RETURN_IF_ERROR(
      Check("open the backups",
            rocksdb::BackupEngine::Open(rocksdb::BackupEngineOptions(folder_), &env, &opened)));
  const std::unique_ptr<rocksdb::BackupEngine> engine(opened);

  rocksdb::CreateBackupOptions options;
  options.progress_callback = [&] {
    if (!progress.Report(0).ok()) engine->StopBackup();
  };
  rocksdb::BackupID id = 0;
  const auto back_up = [&](const Database& db) -> absl::Status {
    LINKREC_ASSIGN_OR_RETURN(const Revision revision, db.ReadRevision());
    return Check("make the backup",
                 engine->CreateNewBackupWithMetadata(options, db.get(), Note(revision), &id));
  };
  LINKREC_RETURN_IF_ERROR(WithSoundDatabase(store, from_memory, folder_ / kScratchFolder, back_up));
  if (const rocksdb::Status sound = engine->VerifyBackup(id, /*verify_with_checksum=*/true);
      !sound.ok()) {
    engine->DeleteBackup(id).PermitUncheckedError();
    return Check(
        "verify the backup (if a file that it shares with older ones is damaged, move them all "
        "away)",
        sound);
  }
  std::vector<rocksdb::BackupInfo> all;
  engine->GetBackupInfo(&all);
  const BackupInfo made = InfoOf(all.back());
  for (size_t i = 0; i + kept < all.size(); ++i) {
    // A backup of a later revision is kept, as the server may have been started on an empty folder
    // by mistake.
    if (InfoOf(all[i]).revision > made.revision) continue;
    LINKREC_RETURN_IF_ERROR(Check("delete an old backup", engine->DeleteBackup(all[i].backup_id)));
  }
  return made;
}

absl::StatusOr<std::vector<BackupInfo>> Backups::List() const {
  const OnNoMemory waiting(OnNoMemory::kWait);
  std::vector<rocksdb::BackupInfo> found;
  if (HasBackups(folder_)) {
    LINKREC_ASSIGN_OR_RETURN(const auto engine, OpenToRead(folder_));
    engine->GetBackupInfo(&found);
  }
  std::vector<BackupInfo> backups(found.size());
  std::ranges::transform(found, backups.begin(), InfoOf);
  return backups;
}

absl::StatusOr<BackupInfo> Backups::Restore(
    uint32_t id, const fs::path& data, bool replace,
    absl::FunctionRef<absl::Status(const fs::path&)> check) const {
  if (!HasBackups(folder_))
    return Error(Reason::kBackupFailed, "{} holds no backups", folder_.string());
  LINKREC_ASSIGN_OR_RETURN(const FolderLock reading, FolderLock::Take(folder_));
  LINKREC_ASSIGN_OR_RETURN(const auto engine, OpenToRead(folder_));
  std::vector<rocksdb::BackupID> damaged;
  engine->GetCorruptedBackups(&damaged);
  rocksdb::BackupInfo backup;
  LINKREC_RETURN_IF_ERROR(Check("find the backup", id == 0 ? engine->GetLatestBackupInfo(&backup)
                                                           : engine->GetBackupInfo(id, &backup)));
  if (id == 0 && !damaged.empty() && std::ranges::max(damaged) > backup.backup_id) {
    return Error(Reason::kBackupFailed,
                 "the newest backup is damaged; give --backup {} for the one before",
                 backup.backup_id);
  }
  if (!IsReadableFormat(ByteReader(backup.app_metadata).Varint())) {
    return Error(Reason::kBackupFailed, "backup {} is not of a store that this linkrecd can read",
                 backup.backup_id);
  }

  rocksdb::Env& env = *rocksdb::Env::Default();
  LINKREC_RETURN_IF_ERROR(CreatePrivateFolder(env, data));
  LINKREC_ASSIGN_OR_RETURN(const FolderLock writing, FolderLock::Take(data));
  LINKREC_RETURN_IF_ERROR(CheckRoomForStore(data, replace));
  const fs::path staged = data / kStagingFolder;
  std::error_code ignored;
  fs::remove_all(staged, ignored);
  const absl::Cleanup tidy = [&] { fs::remove_all(staged, ignored); };
  LINKREC_RETURN_IF_ERROR(CreatePrivateFolder(env, staged));
  LINKREC_RETURN_IF_ERROR(PrepareFolder(env, staged).status());
  LINKREC_RETURN_IF_ERROR(
      Check("restore the backup",
            engine->RestoreDBFromBackup(backup.backup_id, staged / "db", staged / "db")));
  LINKREC_RETURN_IF_ERROR(SealFolder(env, staged));
  RevisionMark(staged).Write({.revision = InfoOf(backup).revision});
  LINKREC_RETURN_IF_ERROR(check(staged));
  LINKREC_RETURN_IF_ERROR(MoveStore(env, staged, data));
  return InfoOf(backup);
}

}  // namespace linkrec
