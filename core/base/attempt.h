// What happens when memory or threads run out.
//
// linkrec's own work runs inside Attempt, where a failed allocation ends the work with an error.
// RocksDB and gRPC cannot survive that, so everywhere else the server's allocator does not fail: it
// draws on a reserve, or waits until other work has given memory back.

#pragma once

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace linkrec {

// Sets what a failed allocation does on this thread, for as long as the object lives.
class OnNoMemory {
 public:
  enum Action {
    kWait,           // The thread draws on the reserve, and then waits for memory.
    kBorrowOrThrow,  // It draws on a part of the reserve, and then throws std::bad_alloc.
    kThrow,
  };

  static Action current();

  explicit OnNoMemory(Action action);
  OnNoMemory(const OnNoMemory&) = delete;
  OnNoMemory& operator=(const OnNoMemory&) = delete;
  ~OnNoMemory();

 private:
  Action outer_;
};

// Returns the result of `work`, or an error if it throws: OUT_OF_MEMORY if memory or a thread could
// not be had, and otherwise INTERNAL. `what` names the work in the message, as in "this call". The
// work must leave shared state consistent when it throws.
absl::Status Attempt(std::string_view what, absl::FunctionRef<absl::Status()> work,
                     OnNoMemory::Action action = OnNoMemory::kThrow);

}  // namespace linkrec
