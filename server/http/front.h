#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "core/base/mutex.h"
#include "server/handlers/api.h"
#include "server/sockets/listener.h"
#include "server/sockets/socket.h"

namespace linkrec {

// Serves the API's unary calls over HTTP, at its option `http_listen`. Each connection has a
// thread.
class HttpFront {
 public:
  // The API must outlive the front.
  static absl::StatusOr<std::unique_ptr<HttpFront>> Start(const Api& api);

  // Refuses new calls, gives running ones kDrainTime to finish, and then cancels them.
  ~HttpFront();

  // This has the port that was really bound.
  const std::string& address() const { return address_; }

 private:
  struct Connection {
    Connection(int descriptor, const TlsContext& tls) : socket(std::in_place, descriptor, tls) {}

    std::optional<Socket> socket;
    // Whether a call is running, or its response is being sent. The front's mutex guards this.
    bool is_busy = false;
    std::jthread thread;
  };
  using Connections = std::list<Connection>;

  explicit HttpFront(const Api& api) : api_(api) {}

  void Accept(int descriptor) ABSL_LOCKS_EXCLUDED(mutex_);
  // Runs on the connection's thread, and at the end closes it and moves it to `ended_`.
  void Serve(Connections::iterator connection) ABSL_LOCKS_EXCLUDED(mutex_);
  // Returns false, and changes nothing, once the front is stopping.
  bool SetBusy(Connection& connection, bool is_busy) ABSL_LOCKS_EXCLUDED(mutex_);

  const Api& api_;
  TlsContext tls_;
  std::string address_;

  Mutex mutex_;
  CondVar closed_;
  Connections connections_ ABSL_GUARDED_BY(mutex_);
  // Dropping these joins their threads.
  Connections ended_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  CondVar::Clock::time_point next_warning_ ABSL_GUARDED_BY(mutex_);

  std::unique_ptr<Listener> listener_;
};

}  // namespace linkrec
