#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

#include "core/base/defaults.h"
#include "server/access/access.h"

namespace linkrec {

// Running calls get this long when the server stops. It is less than the 10 seconds that Docker
// allows before it kills a process.
inline constexpr std::chrono::seconds kDrainTime(7);

// How a server offers its engine. An address is HOST:PORT, where port 0 picks a free one.
struct ServerOptions {
  std::string listen = kDefaultAddress;
  // If this is empty, no calls are served over HTTP.
  std::string http_listen;
  // If this is empty, no metrics are served.
  std::string metrics_listen;
  Access access;
  // So many calls may wait in each queue. Further ones are refused.
  size_t most_waiting = 256;
  // A stream is cancelled if its caller reads nothing for this long.
  double stream_timeout_seconds = 60;
  // If this is empty, the server makes no backups.
  std::filesystem::path backup_folder;
  uint32_t backups_kept = 7;
};

}  // namespace linkrec
