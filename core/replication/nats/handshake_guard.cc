#include "core/replication/nats/handshake_guard.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <filesystem>
#include <map>

#include "absl/strings/numbers.h"
#include "core/base/ticker.h"

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLookInterval(200);

// Returns 0 unless the descriptor is a connected internet socket.
int PeerPortOf(int descriptor) {
  sockaddr_storage peer{};
  socklen_t size = sizeof(peer);
  if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) != 0) return 0;
  if (peer.ss_family == AF_INET) return ntohs(reinterpret_cast<sockaddr_in&>(peer).sin_port);
  if (peer.ss_family == AF_INET6) return ntohs(reinterpret_cast<sockaddr_in6&>(peer).sin6_port);
  return 0;
}

}  // namespace

HandshakeGuard::HandshakeGuard(int port, std::chrono::milliseconds patience)
    : thread_(
          Every(kLookInterval, [=, this, seen = std::map<ino_t, Clock::time_point>()]() mutable {
            for (const auto& file : std::filesystem::directory_iterator("/proc/self/fd")) {
              int descriptor = 0;
              struct stat about {};
              if (!absl::SimpleAtoi(file.path().filename().string(), &descriptor) ||
                  PeerPortOf(descriptor) != port || fstat(descriptor, &about) != 0) {
                continue;
              }
              const auto since = seen.try_emplace(about.st_ino, Clock::now()).first->second;
              if (Clock::now() - since < patience) continue;
              intervened_ = true;
              shutdown(descriptor, SHUT_RDWR);
            }
          })) {}

}  // namespace linkrec
