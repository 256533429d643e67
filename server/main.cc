#include <csignal>
#include <string>

#include "CLI/CLI.hpp"
#include "core/base/defaults.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/engine/engine.h"
#include "server/server.h"
#include "spdlog/sinks/stdout_color_sinks.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

void LogGraphs(const Catalog& catalog) {
  for (const auto& [name, entry] : catalog.graphs) {
    spdlog::info("graph {}: {} nodes, {} links", name, entry.graph->member_count(),
                 entry.graph->link_count());
  }
}

absl::Status Serve(const EngineOptions& options, const std::string& listen) {
  // Blocked before any thread starts, so that only the sigwait below receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);

  spdlog::info("linkrecd {} is opening {}", Version(), Printable(options.data.string()));
  LINKREC_ASSIGN_OR_RETURN(const auto engine, Engine::Open(options));
  LogGraphs(*engine->catalog());
  LINKREC_ASSIGN_OR_RETURN(const auto server, Server::Start(*engine, listen));
  spdlog::info("listening on {}", server->address());

  int signal = 0;
  sigwait(&stop_signals, &signal);
  spdlog::info("stopping");
  engine->keeper().jobs().Stop();  // or their watchers would hold up the drain
  return absl::OkStatus();
}

}  // namespace
}  // namespace linkrec

int main(int argc, char** argv) {
  linkrec::EngineOptions options;
  std::string listen = linkrec::kDefaultAddress;

  CLI::App app("Serves link recommendations over gRPC.", "linkrecd");
  app.add_option("--data", options.data, "The store's folder; created if missing")
      ->type_name("DIR")
      ->required();
  app.add_option("--listen", listen, "Where to listen; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  options.models.auto_train = true;
  app.add_flag_callback(
      "--no-auto-train", [&] { options.models.auto_train = false; }, "Never train a model unasked");
  app.add_option("--retrain-share", options.models.retrain_share,
                 "Train again when this share of a graph's links has changed")
      ->check(CLI::Range(0.001, 100.0).description(""))
      ->type_name("SHARE")
      ->capture_default_str();
  app.set_version_flag("--version", linkrec::Version());
  app.footer("Example:\n  linkrecd --data ./linkrec-data");
  CLI11_PARSE(app, argc, argv);

  spdlog::set_default_logger(spdlog::stderr_color_mt("linkrecd"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  linkrec::RouteLibraryLogs();
  options.models.log = [](const std::string& line) {
    spdlog::info("{}", linkrec::Printable(line));
  };
  const absl::Status status = linkrec::Serve(options, listen);
  if (!status.ok()) spdlog::critical("{}", linkrec::Printable(linkrec::MessageOf(status)));
  return status.ok() ? 0 : 1;
}
