#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace linkrec {

// One call as the gate sees it, whichever transport has brought it. Cancel may be called from any
// thread. The other methods are called only on the thread that handles the call.
class CallContext {
 public:
  virtual ~CallContext() = default;

  // Returns the caller's bearer token, or an empty string if there is none.
  virtual std::string_view Token() const = 0;
  // Returns the caller's address, for the log.
  virtual std::string Peer() const = 0;
  // Returns the greatest possible time if the call has no deadline.
  virtual std::chrono::system_clock::time_point Deadline() const = 0;

  // Returns true once the caller has gone, the deadline has passed, or Cancel was called.
  virtual bool IsCancelled() const = 0;
  // Ends the call, and makes a transfer that is blocked return.
  virtual void Cancel() = 0;

  // Adds a named value that reaches the caller together with the call's status.
  virtual void AddTrailer(const std::string& name, const std::string& value) = 0;
};

// Returns the token in the value of an Authorization header, or an empty string if it has none.
std::string_view BearerToken(std::string_view authorization);

}  // namespace linkrec
