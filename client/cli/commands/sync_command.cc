// `sync` follows a PostgreSQL database, and `sources` says how far that has come.

#include <unistd.h>

#include <csignal>
#include <ctime>

#include "absl/strings/str_split.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/make_equal.h"
#include "client/sync/follower.h"
#include "core/base/secrets.h"

namespace linkrec {
namespace {

struct SyncArguments {
  std::string file;
  bool dry_run = false;
  bool once = false;
  bool force = false;
  bool drop = false;
};

absl::Status Follow(const Session& session, const sync::Config& config, const sync::Log& log) {
  // Stopping is safe at any moment. The first process of a container needs a handler to stop at
  // all.
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { _exit(0); });
  ClientOptions options = session.client.options();
  options.notices_silence = true;
  const Client client(options);
  absl::Status status = sync::Follow(config, {client, session.graph}, log);
  if (!HasReason(status, Reason::kTooManyRemovals)) return status;
  const std::string_view message = MessageOf(status);
  return absl::FailedPreconditionError(
      fmt::format("nothing was changed, as {}. Look with --dry-run; if it is right, run once with "
                  "--once --force, and then start again",
                  message.substr(message.find(' ') + 1)));
}

absl::Status Run(const Session& session, const SyncArguments& arguments) {
  if (arguments.drop && (arguments.dry_run || arguments.once || arguments.force))
    return absl::InvalidArgumentError("--drop goes with no other flag");
  if (arguments.force && !arguments.once)
    return absl::InvalidArgumentError("--force needs --once, so that it is not left on");
  LINKREC_ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(arguments.file, arguments.file));
  LINKREC_ASSIGN_OR_RETURN(const sync::Config config,
                           sync::ParseConfig(text, arguments.file, session.graph));
  LINKREC_RETURN_IF_ERROR(sync::CheckConnectionString(config.database));
  const sync::Log log = Note;
  const sync::Destination destination{session.client, session.graph};
  if (arguments.drop) return sync::StopFollowing(config, destination, log);
  if (!arguments.dry_run && !arguments.once) return Follow(session, config, log);
  v1::MakeEqualRequest::Settings settings;
  settings.set_dry_run(arguments.dry_run);
  settings.set_force(arguments.force);
  return sync::CompareOnce(config, destination, settings, log, [&](auto fill) {
    return MakeEqualAndPrint(session, arguments.dry_run, fill);
  });
}

// The SQL that the database lacks goes to standard output, from where psql can take it.
absl::Status Sync(const Session& session, const SyncArguments& arguments) {
  absl::Status status = Run(session, arguments);
  const std::vector<std::string> lines = absl::StrSplit(status.message(), '\n');
  if (!absl::IsFailedPrecondition(status) || lines.size() < 2) return status;
  LINKREC_RETURN_IF_ERROR(PrintLines({lines.begin() + 1, lines.end()}));
  return absl::FailedPreconditionError(lines[0]);
}

absl::Status ListSources(const Session& session) {
  LINKREC_ASSIGN_OR_RETURN(const auto response, session.client.ListSources(
                                                    session.NewRequest<v1::ListSourcesRequest>()));
  RowWriter rows(session.FormatOr(), {"source", "lag_seconds", "interval_seconds", "position"});
  for (const v1::Source& source : response.sources()) {
    rows.Add({source.name(), std::max<int64_t>(std::time(nullptr) - source.time(), 0),
              uint64_t{source.interval_seconds()}, Printable(source.position())});
  }
  return rows.Finish();
}

}  // namespace

void DeclareSyncCommands(CommandSpec& root) {
  CommandSpec sync = root.Subcommand("sync", "Keep the graph equal to a PostgreSQL database");
  auto& arguments = sync.Runs(Sync);
  sync.Required("CONFIG", arguments.file, "The file that maps its tables; see docs/postgres.md")
      .Flag("--dry-run", arguments.dry_run, "Print how the graph differs, and change nothing")
      .Flag("--once", arguments.once, "Make the graph equal once, without a replication slot")
      .Flag("--force", arguments.force, "With --once: even if that removes more than a tenth")
      .Flag("--drop", arguments.drop, "Stop following for good, and drop the replication slot")
      .Examples({"linkrec sync sync.toml", "linkrec sync sync.toml --dry-run"});

  root.Subcommand("sources", "List the databases that the graph follows, with their lag")
      .Runs(ListSources)
      .Examples({"linkrec sources"});
}

}  // namespace linkrec
