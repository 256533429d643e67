#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/engine/engine.h"
#include "core/replication/nats/nats_log.h"
#include "server/access/access.h"
#include "server/config/server_options.h"

namespace linkrec {

// Everything that linkrecd is told by its flags, its environment and its config file.
struct Settings {
  enum class Task { kServe, kCheck, kRestore, kLeaveLog };

  Task task = Task::kServe;
  EngineOptions engine;
  ServerOptions server;  // Its `access` is loaded later, from the next member.
  AccessSettings access;
  bool no_auto_train = false;
  NatsOptions nats;  // A single server has no URLs here.
  uint64_t snapshot_entries = 200'000;
  std::string log_level = "info";
  std::string log_format = "text";
  uint32_t backup = 0;  // This is the backup to restore, or 0 for the newest.
  bool replace = false;
  std::vector<std::string> unknown_variables;
};

// Takes each setting from its flag, or else the environment, or else the config file. Returns an
// exit status if the program is to end, after printing help or what is wrong.
std::optional<int> ReadSettings(int argc, char** argv, Settings& settings);

}  // namespace linkrec
