// HTTP/1.1 on one connection. The parser's heavy headers stay behind this one.

#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/sockets/socket.h"

namespace linkrec {

// A request whose head has been read.
class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  virtual std::string_view Verb() const = 0;
  virtual std::string_view Target() const = 0;
  // Returns an empty string if there is no such header. Case does not matter in the name.
  virtual std::string_view Header(std::string_view name) const = 0;

  // Fails if the body has more than `most_bytes`, or does not come within `patience` or a minute.
  // It is called at most once. A request whose body is not read ends its connection.
  virtual absl::StatusOr<std::string> ReadBody(size_t most_bytes,
                                               Socket::Clock::duration patience) = 0;
};

struct HttpResponse {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
  bool ends_connection = false;
};

// Answers the requests of one connection in turn, until it ends. `goes_on` is asked before
// waiting for another.
void ServeConnection(Socket& socket, absl::FunctionRef<HttpResponse(HttpRequest&)> answer,
                     absl::FunctionRef<bool()> goes_on);

}  // namespace linkrec
