#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/engine/engine.h"

namespace linkrec {

// Serves an engine over gRPC, with the standard health and reflection services.
class Server {
 public:
  // `listen` is HOST:PORT, where port 0 picks a free one. The engine must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Engine& engine, const std::string& listen);

  // Refuses new calls, gives running ones a few seconds to finish, and then cancels them.
  ~Server();

  // With the port that was really bound.
  const std::string& address() const { return address_; }

 private:
  struct Parts;

  Server(std::unique_ptr<Parts> parts, std::string address);

  std::unique_ptr<Parts> parts_;
  std::string address_;
};

// Sends what gRPC and Protobuf log to spdlog. Call it before any thread starts.
void RouteLibraryLogs();

}  // namespace linkrec
