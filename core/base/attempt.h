// What happens when memory or threads run out.
//
// linkrec's own work runs inside Attempt, where a failed allocation ends the work with an error.
// RocksDB and gRPC cannot survive an exception, so everywhere else a failed allocation waits until
// other work has given memory back.

#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace linkrec {

// Returns work(), or an error if it throws: OUT_OF_MEMORY where memory or a thread could not be
// had, and otherwise INTERNAL. `what` names the work in the message, as in "this call". The work
// must leave shared state whole when it throws.
absl::Status Attempt(std::string_view what, absl::FunctionRef<absl::Status()> work);

// Makes failed allocations outside Attempt wait instead of throwing. The server calls it at start.
void WaitForMemoryOutsideAttempts();

// Sets what a failed allocation does on this thread, for as long as the object lives.
class OnNoMemory {
 public:
  enum Action { kWait, kThrow };

  explicit OnNoMemory(Action action);
  OnNoMemory(const OnNoMemory&) = delete;
  OnNoMemory& operator=(const OnNoMemory&) = delete;
  ~OnNoMemory();

 private:
  Action outer_;
};

}  // namespace linkrec
