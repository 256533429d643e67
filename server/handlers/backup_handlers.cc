#include "server/handlers/backup_handlers.h"

#include "core/base/error.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

void SetBackup(const BackupInfo& info, v1::Backup& backup) {
  backup.set_id(info.id);
  backup.set_time(info.time);
  backup.set_bytes(info.bytes);
  backup.set_revision(info.revision);
}

}  // namespace

absl::Status BackupHandlers::CheckEnabled() const {
  if (!options_.backup_folder.empty()) return absl::OkStatus();
  return Error(Reason::kBackupFailed,
               "the server has nowhere to keep backups; start it with --backup-dir");
}

absl::Status BackupHandlers::CreateBackup(const v1::CreateBackupRequest& /*request*/,
                                          v1::CreateBackupResponse& response,
                                          Abandoned abandoned) const {
  LINKREC_RETURN_IF_ERROR(CheckEnabled());
  const absl::StatusOr<BackupInfo> made =
      engine_.BackUp(Backups(options_.backup_folder), options_.backups_kept, Until(abandoned));
  if (!made.ok()) {
    spdlog::error("{}", MessageOf(made.status()));
    return made.status();
  }
  spdlog::info("made backup {} of revision {}", made->id, made->revision);
  SetBackup(*made, *response.mutable_backup());
  return absl::OkStatus();
}

absl::Status BackupHandlers::ListBackups(const v1::ListBackupsRequest& /*request*/,
                                         v1::ListBackupsResponse& response) const {
  LINKREC_RETURN_IF_ERROR(CheckEnabled());
  LINKREC_ASSIGN_OR_RETURN(const auto backups, Backups(options_.backup_folder).List());
  for (const BackupInfo& info : backups) SetBackup(info, *response.add_backups());
  return absl::OkStatus();
}

}  // namespace linkrec
