#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace linkrec {

// While it exists, this shuts down any socket of the process that has been connected to `port` for
// longer than `patience`.
//
// If a server greets and then says nothing, libnats before 3.8 ignores its own time limit, and
// fills the memory in a loop that ends only when the socket does. The library does not say which
// socket it uses, but a replica has no other connection to NATS while it makes one.
class HandshakeGuard {
 public:
  HandshakeGuard(int port, std::chrono::milliseconds patience);

  bool has_intervened() const { return intervened_; }

 private:
  std::atomic<bool> intervened_ = false;
  std::jthread thread_;
};

}  // namespace linkrec
