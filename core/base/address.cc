#include "core/base/address.h"

#include <arpa/inet.h>

#include "absl/strings/numbers.h"
#include "core/base/text.h"
#include "fmt/format.h"

namespace linkrec {

// The address is checked here because gRPC would read a missing host as every interface, a missing
// port as 443, and a port that is too large modulo 65536.
absl::StatusOr<std::string> HostOf(const std::string& address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon != std::string::npos && colon > 0 &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port <= 65535) {
    return address.substr(0, colon);
  }
  return absl::InvalidArgumentError(
      fmt::format("cannot use {}: expected HOST:PORT, as in 127.0.0.1:7447", Quoted(address)));
}

bool IsLoopback(const std::string& address) {
  const std::string host = HostOf(address).value_or("");
  in_addr number{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &number) == 1 && ntohl(number.s_addr) >> 24 == 127);
}

}  // namespace linkrec
