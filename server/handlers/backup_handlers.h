#pragma once

#include "core/engine/engine.h"
#include "core/storage/backups.h"
#include "linkrec/v1/admin_service.pb.h"
#include "server/config/server_options.h"
#include "server/handlers/call.h"

namespace linkrec {

// The calls of AdminService about backups. Thread-safe.
class BackupHandlers {
 public:
  BackupHandlers(Engine& engine, const ServerOptions& options)
      : engine_(engine), options_(options) {}

  absl::Status CreateBackup(const v1::CreateBackupRequest& request,
                            v1::CreateBackupResponse& response, Abandoned abandoned) const;
  absl::Status ListBackups(const v1::ListBackupsRequest& request,
                           v1::ListBackupsResponse& response) const;

 private:
  absl::Status CheckEnabled() const;

  Engine& engine_;
  const ServerOptions& options_;
};

}  // namespace linkrec
