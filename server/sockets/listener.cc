#include "server/sockets/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/file_limit.h"
#include "core/base/text.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

// A connection that cannot be accepted stays waiting, so without a pause the thread would spin.
constexpr std::chrono::milliseconds kPauseAfterFailure(50);

// Returns the port of an IPv4 or IPv6 address, which has its most significant byte first.
in_port_t& PortOf(sockaddr_storage& address) {
  return address.ss_family == AF_INET6 ? reinterpret_cast<sockaddr_in6&>(address).sin6_port
                                       : reinterpret_cast<sockaddr_in&>(address).sin_port;
}

// Returns the socket, or -1 with errno set. A port of 0 is replaced by the one that was picked.
int ListenOn(const addrinfo& where, int& port) {
  const int file = socket(where.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (file < 0) return -1;
  const auto set = [&](int level, int option, int value) {
    setsockopt(file, level, option, &value, sizeof(value));
  };
  set(SOL_SOCKET, SO_REUSEADDR, 1);
  set(IPPROTO_TCP, TCP_NODELAY, 1);  // Accepted connections inherit this.
  if (where.ai_family == AF_INET6) set(IPPROTO_IPV6, IPV6_V6ONLY, 0);

  sockaddr_storage address{};
  std::memcpy(&address, where.ai_addr, where.ai_addrlen);
  PortOf(address) = htons(port);
  socklen_t size = where.ai_addrlen;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(file, generic, size) == 0 && listen(file, SOMAXCONN) == 0 &&
      getsockname(file, generic, &size) == 0) {
    port = ntohs(PortOf(address));
    return file;
  }
  const int error = errno;
  close(file);
  errno = error;
  return -1;
}

// Adds a socket for each of the host's addresses on this machine. If there is none, returns why.
std::string ListenOnHost(const std::string& host, int& port, std::vector<int>& sockets) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), nullptr, &wanted, &found); error != 0)
    return gai_strerror(error);
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, freeaddrinfo);
  int error = 0;
  for (const addrinfo* next = found; next != nullptr; next = next->ai_next) {
    if (const int socket = ListenOn(*next, port); socket >= 0) {
      sockets.push_back(socket);
    } else if (error != EADDRINUSE) {
      error = errno;
    }
  }
  if (!sockets.empty()) return "";
  if (error == EADDRINUSE) return "the port is in use";
  return error == EADDRNOTAVAIL ? "the address is not this machine's"
                                : std::generic_category().message(error);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const std::string& address) {
  LINKREC_ASSIGN_OR_RETURN(std::string host, HostOf(address));
  std::unique_ptr<Listener> listener(new Listener);
  listener->port_ = std::stoi(address.substr(host.size() + 1));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  // IPv6's wildcard takes IPv4 too, unless the machine has no IPv6.
  const bool is_wildcard = host == "0.0.0.0" || host == "::";
  std::string cause;
  for (const std::string& name :
       is_wildcard ? std::vector<std::string>{"::", "0.0.0.0"} : std::vector{host}) {
    cause = ListenOnHost(name, listener->port_, listener->sockets_);
    if (cause.empty()) return listener;
  }
  return absl::UnavailableError(fmt::format("cannot listen on {}: {}", Quoted(address), cause));
}

Listener::~Listener() {
  thread_.request_stop();
  // This wakes the thread from its poll.
  for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
  thread_ = {};
  for (const int socket : sockets_) close(socket);
}

void Listener::Start(Handler handler) {
  thread_ = std::jthread([this, handler = std::move(handler)](const std::stop_token& stop) {
    std::vector<pollfd> polled;
    polled.reserve(sockets_.size());
    for (const int socket : sockets_) polled.push_back({.fd = socket, .events = POLLIN});
    while (true) {
      const bool woken = poll(polled.data(), polled.size(), -1) > 0;
      if (stop.stop_requested()) return;
      if (!woken) std::this_thread::sleep_for(kPauseAfterFailure);
      for (const pollfd& one : polled) {
        if (woken && one.revents != 0) AcceptFrom(one.fd, handler);
      }
    }
  });
}

void Listener::AcceptFrom(int socket, const Handler& handler) {
  const int connection = accept4(socket, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (connection < 0) {
    // EINVAL means that the listener is being destroyed.
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED || errno == EINVAL) return;
    Warn("connections have to wait: " + std::generic_category().message(errno));
    std::this_thread::sleep_for(kPauseAfterFailure);
    return;
  }
  // A new descriptor has the lowest free number, so the reserved ones are the highest.
  if (connection < FileLimit() - ReservedFiles()) return handler(socket, connection);
  close(connection);
  Warn(fmt::format(
      "new connections are refused until others close, as the limit of {} open files allows no "
      "more; raise it with `ulimit -n` or LimitNOFILE",
      FileLimit()));
}

void Listener::Warn(const std::string& message) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_warning_) return;
  next_warning_ = now + std::chrono::minutes(1);
  spdlog::warn("{}", message);
}

}  // namespace linkrec
