#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "core/base/defaults.h"
#include "server/access/access.h"

namespace linkrec {

// How a server offers its engine. An address is HOST:PORT, where port 0 picks a free one.
struct ServerOptions {
  std::string listen = kDefaultAddress;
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
