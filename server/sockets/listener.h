#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"

namespace linkrec {

// Accepts TCP connections for both fronts. gRPC's own listener stops for good once the process
// has run out of file descriptors. This one carries on, and at once closes any connection that
// would take one of the descriptors reserved for the store.
class Listener {
 public:
  // The handler takes over the connection's descriptor, which is in non-blocking mode.
  using Handler = std::function<void(int listening_socket, int connection)>;

  // Listens on every address of HOST:PORT. Like gRPC, it takes 0.0.0.0 to include IPv6.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const std::string& address);
  ~Listener();

  int port() const { return port_; }

  // Starts one thread, which hands each connection to `handler` until the listener is destroyed.
  void Start(Handler handler);

 private:
  Listener() = default;

  void AcceptFrom(int socket, const Handler& handler);
  // Logs at most once a minute.
  void Warn(const std::string& message);

  std::vector<int> sockets_;
  int port_ = 0;
  std::chrono::steady_clock::time_point next_warning_;
  std::jthread thread_;
};

}  // namespace linkrec
