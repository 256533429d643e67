#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/engine/engine.h"
#include "core/replication/nats/nats_log.h"
#include "server/access/access.h"
#include "server/config/server_options.h"

namespace linkrec {

// All that linkrecd is told.
struct Settings {
  enum class Task { kServe, kCheck, kRestore, kLeaveLog };

  Task task = Task::kServe;
  EngineOptions engine;
  ServerOptions server;  // without its access
  AccessSettings access;
  bool no_auto_train = false;
  NatsOptions nats;  // without URLs for a single server
  uint64_t snapshot_entries = 200'000;
  std::string log_level = "info";
  std::string log_format = "text";
  uint32_t backup = 0;  // to restore
  bool replace = false;
  std::vector<std::string> unknown_variables;
};

// Takes each setting from its flag, or else the environment, or else the config file. Returns an
// exit status if the program is to end, after printing help or what is wrong.
std::optional<int> ReadSettings(int argc, char** argv, Settings& settings);

}  // namespace linkrec
