#include <sys/stat.h>

#include <unistd.h>
#include <atomic>
#include <csignal>

#include "core/base/address.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/file_limit.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/engine/store_check.h"
#include "core/replication/replica.h"
#include "core/storage/backups.h"
#include "server/config/settings.h"
#include "server/grpc/log_bridge.h"
#include "server/grpc/server.h"
#include "server/http/front.h"
#include "server/process/fatal_signals.h"
#include "server/process/logging.h"
#include "server/process/memory_reserve.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

std::atomic<bool> serving = false;

// While the server starts or stops, no other work will give memory back, so waiting is futile.
// Exiting is safe at any moment, just as being killed is.
void OnLongWaitForMemory() {
  if (serving) return LogWithoutMemory("a thread is waiting for memory; the server needs more");
  LogWithoutMemory("the server has too little memory to open or close its store; give it more");
  _exit(1);
}

void LogStart(const Engine& engine, const Server& server, const HttpFront* http,
              const Access& access) {
  for (const auto catalog = engine.catalog(); const auto& [name, entry] : catalog->graphs) {
    spdlog::info("graph {}: {} nodes, {} links", name, entry.graph->member_count(),
                 entry.graph->link_count());
  }
  if (!IsLoopback(server.address()) || (http != nullptr && !IsLoopback(http->address()))) {
    if (access.allow_anyone)
      spdlog::warn("whoever can reach the port can read and change everything");
    if (access.certificate.empty()) spdlog::warn("TLS is off, so the network can read all calls");
  }
  if (!server.metrics_address().empty())
    spdlog::info("metrics are on {}", server.metrics_address());
  if (http != nullptr) spdlog::info("HTTP is on {}", http->address());
  spdlog::info("listening on {}", server.address());
}

absl::Status Serve(Settings& settings) {
  // The signals are blocked before any thread starts, so that only the sigwait below receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  // Access is checked before the store is loaded, which can take a while.
  ServerOptions& options = settings.server;
  LINKREC_ASSIGN_OR_RETURN(options.access, Access::Load(settings.access));
  LINKREC_RETURN_IF_ERROR(options.access.CheckListen(options.listen));
  if (!options.http_listen.empty())
    LINKREC_RETURN_IF_ERROR(options.access.CheckListen(options.http_listen));
  LINKREC_RETURN_IF_ERROR(options.access.CheckMetricsListen(options.metrics_listen));

  if (!settings.nats.urls.empty()) {
    LINKREC_ASSIGN_OR_RETURN(const std::shared_ptr<Log> log, OpenNatsLog(settings.nats));
    settings.engine.make_sequencer = [log, &settings](const EngineParts& state) {
      return MakeReplica(log, state, settings.snapshot_entries);
    };
  }

  spdlog::info("linkrecd {} is opening {}", Version(), settings.engine.data.string());
  settings.engine.models.auto_train = !settings.no_auto_train;
  settings.engine.models.log = [](Severity severity, const std::string& line) {
    spdlog::log(severity == Severity::kInfo ? spdlog::level::info : spdlog::level::err, "{}", line);
  };
  LINKREC_ASSIGN_OR_RETURN(auto opened, Engine::Open(settings.engine));
  // From here on this thread only starts and stops the parts, which must not be left halfway.
  const OnNoMemory waiting(OnNoMemory::kWait);
  const std::unique_ptr<Engine> engine = std::move(opened);
  // The token's file is made only now, because it may be in the data folder, which must be empty
  // for a new store.
  if (const std::string& path = settings.access.own_token_file;
      !path.empty() && options.access.needs_token) {
    LINKREC_RETURN_IF_ERROR(AddOwnToken(path, options.access.tokens));
    spdlog::info("an admin token is in {}", path);
  }
  LendMemoryReserve();
  LINKREC_ASSIGN_OR_RETURN(const auto server, Server::Start(*engine, options));
  std::unique_ptr<HttpFront> http;
  if (!options.http_listen.empty()) {
    LINKREC_ASSIGN_OR_RETURN(http, HttpFront::Start(server->api()));
  }
  LogStart(*engine, *server, http.get(), options.access);

  int signal = 0;
  serving = true;
  sigwait(&stop_signals, &signal);
  serving = false;
  spdlog::info("stopping");
  engine->keeper().jobs().Stop();  // Otherwise the calls that watch jobs would delay the shutdown.
  // The two fronts wait for their calls at the same time, if a thread can be had for that.
  std::jthread stopping_http;
  Attempt("stopping", [&] {
    if (http != nullptr) stopping_http = std::jthread([&] { http.reset(); });
    return absl::OkStatus();
  }).IgnoreError();
  server->Stop();
  return absl::OkStatus();
}

// Prints what the store holds. Fails if a graph is damaged, and returns false if only a model is.
absl::StatusOr<bool> PrintCheck(const std::filesystem::path& folder) {
  LINKREC_ASSIGN_OR_RETURN(const StoreReport report, CheckStore(folder));
  for (const std::string& line : report.contents) fmt::print("{}\n", Printable(line));
  for (const std::string& line : report.damaged_models) spdlog::error("{}", line);
  return report.damaged_models.empty();
}

absl::Status Check(const Settings& settings) {
  LINKREC_ASSIGN_OR_RETURN(const bool sound, PrintCheck(settings.engine.data));
  if (!sound)
    return absl::DataLossError("the graphs are sound, but a server would set those models aside");
  fmt::print("the store is sound\n");
  return absl::OkStatus();
}

absl::Status Restore(const Settings& settings) {
  if (settings.server.backup_folder.empty())
    return absl::InvalidArgumentError("restore needs --backup-dir");
  const auto check = [](const std::filesystem::path& folder) {
    return PrintCheck(folder).status();
  };
  LINKREC_ASSIGN_OR_RETURN(
      const BackupInfo backup,
      Backups(settings.server.backup_folder)
          .Restore(settings.backup, settings.engine.data, settings.replace, check));
  fmt::print("restored backup {}\n", backup.id);
  return absl::OkStatus();
}

absl::Status Perform(Settings& settings) {
  for (const std::string& name : settings.unknown_variables)
    spdlog::warn("{} is not a setting", name);
  // The server's own user could not read the files that root would write there.
  if (struct stat folder{};
      (settings.task == Settings::Task::kLeaveLog || settings.task == Settings::Task::kRestore) &&
      geteuid() == 0 && stat(settings.engine.data.c_str(), &folder) == 0 && folder.st_uid != 0) {
    return absl::FailedPreconditionError(
        fmt::format("--data belongs to user {}; run this as that user", folder.st_uid));
  }
  if (settings.task == Settings::Task::kLeaveLog) return Engine::LeaveLog(settings.engine.data);
  if (settings.task == Settings::Task::kCheck) return Check(settings);
  return settings.task == Settings::Task::kRestore ? Restore(settings) : Serve(settings);
}

}  // namespace
}  // namespace linkrec

int main(int argc, char** argv) {
  linkrec::Settings settings;
  if (const std::optional<int> status = linkrec::ReadSettings(argc, argv, settings)) return *status;

  umask(077);
  linkrec::RaiseFileLimit();
  linkrec::UseSmallThreadStacks();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files then acts like a full disk.
  linkrec::StopDeadlockDetection();
  linkrec::StartLogging(settings.log_level, settings.log_format == "json");
  linkrec::LogGrpcMessages();
  linkrec::LogFatalSignals(settings.log_format == "json");
  linkrec::StartMemoryReserve(linkrec::OnLongWaitForMemory);
  const absl::Status status =
      linkrec::Attempt("opening its store", [&] { return linkrec::Perform(settings); });
  if (!status.ok()) spdlog::critical("{}", linkrec::MessageOf(status));
  return status.ok() ? 0 : 1;
}
