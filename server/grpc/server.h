#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/base/defaults.h"
#include "core/engine/engine.h"
#include "server/access/access.h"

namespace linkrec {

// Addresses are HOST:PORT, where port 0 picks a free one.
struct ServerOptions {
  std::string listen = kDefaultAddress;
  std::string metrics_listen;  // empty for none
  Access access;
  size_t most_waiting = 256;  // calls of each kind
  double stream_timeout_seconds = 60;
  std::filesystem::path backup_folder;  // empty for none
  uint32_t backups_kept = 7;
};

// Serves an engine over gRPC, with the standard health and reflection services.
class Server {
 public:
  // The engine must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Engine& engine,
                                                       const ServerOptions& options);

  // Refuses new calls, gives running ones a few seconds to finish, and then cancels them.
  ~Server();

  // With the ports that were really bound.
  const std::string& address() const { return address_; }
  const std::string& metrics_address() const { return metrics_address_; }

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
  std::string address_;
  std::string metrics_address_;
};

}  // namespace linkrec
