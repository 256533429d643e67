#include "absl/time/time.h"
#include "client/cli/commands/commands.h"

namespace linkrec {
namespace {

absl::Status Print(const Session& session, const std::vector<v1::Backup>& backups) {
  RowWriter rows(session.FormatOr(), {"backup", "time", "bytes", "revision"});
  for (const v1::Backup& backup : backups) {
    rows.Add({uint64_t{backup.id()},
              absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(backup.time()),
                               absl::UTCTimeZone()),
              backup.bytes(), backup.revision()});
  }
  return rows.Finish();
}

absl::Status Create(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.CreateBackup({}));
  return Print(session, {response.backup()});
}

absl::Status List(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.ListBackups({}));
  return Print(session, {response.backups().begin(), response.backups().end()});
}

}  // namespace

void DeclareBackupCommands(CommandSpec& root) {
  CommandSpec backup =
      root.Subcommand("backup", "Back up the whole store into the server's --backup-dir");
  backup.Runs(Create).Examples({"linkrec backup", "linkrec backup list"});
  backup.Subcommand("list", "List the backups").Runs(List);
}

}  // namespace linkrec
