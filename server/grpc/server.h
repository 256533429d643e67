#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/engine/engine.h"
#include "server/config/server_options.h"

namespace linkrec {

class Api;

// Serves an engine over gRPC, with the standard health and reflection services.
class Server {
 public:
  // The engine must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Engine& engine,
                                                       const ServerOptions& options);

  ~Server();

  // Refuses new calls, gives running ones kDrainTime to finish, and then cancels them. The
  // destructor does this if nobody has.
  void Stop();

  // Another front may serve this too, for as long as the server lives.
  const Api& api() const;

  // These addresses have the ports that were really bound.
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
