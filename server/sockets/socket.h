#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/access/access.h"

struct ssl_ctx_st;
struct ssl_st;

namespace linkrec {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

// Returns what accepts TLS connections with the server's certificates, or null if TLS is off.
absl::StatusOr<TlsContext> TlsContextOf(const Access& access);

// An accepted connection, with or without TLS, whose transfers block until a deadline. Interrupt
// may be called from any thread, and the rest from one at a time.
class Socket {
 public:
  using Clock = std::chrono::steady_clock;

  // Takes over the descriptor, which is in non-blocking mode. The first transfer shakes hands.
  Socket(int descriptor, const TlsContext& tls);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  // The transfers from now on fail once this time has passed.
  void Allow(Clock::duration time) { deadline_ = Clock::now() + time; }

  // Both return how many bytes were moved, which is 0 once the connection is of no more use.
  size_t Read(std::span<char> bytes);
  size_t Write(std::span<const char> bytes);

  // Says that nothing more will be sent, and drops what the peer still sends. Closing with unread
  // bytes would reset the connection, and could cost the peer the last response.
  void Linger();
  // Makes all transfers fail, also one that is blocked.
  void Interrupt() const;

  bool IsPeerGone() const;
  std::string Peer() const;

 private:
  // Repeats `attempt`, which is one read or write, until it moves bytes or fails for good. Without
  // TLS, it waits for `events` in between.
  size_t Transfer(int16_t events, absl::FunctionRef<ssize_t()> attempt);
  bool Await(int16_t events) const;

  const int descriptor_;
  const bool uses_tls_;
  // This is null without TLS, or if there was no memory for it.
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  Clock::time_point deadline_;
};

}  // namespace linkrec
