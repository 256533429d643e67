#pragma once

#include <chrono>
#include <string>

#include "absl/functional/function_ref.h"
#include "core/base/progress.h"
#include "core/replication/log.h"

namespace linkrec {

// Lets one replica at a time do some work. Its holder rewrites a value of the log every second, and
// another takes over once it has seen that value stand still for ten. So no clocks need agree.
//
// A holder that is paused can go on for a moment after losing it, so the work must be safe, if
// wasteful, to do twice. One thread at a time may use it. The log must outlive it.
class Lease {
 public:
  Lease(Log& log, std::string key) : log_(log), key_(std::move(key)) {}

  // Returns nothing if another has the lease, and otherwise the result of `work`. That gets
  // `progress`, which is also cancelled if the lease is lost. If the work throws, that is its
  // failure.
  std::optional<absl::Status> TryToHold(const Progress& progress,
                                        absl::FunctionRef<absl::Status(const Progress&)> work);

 private:
  Log& log_;
  const std::string key_;
  uint64_t seen_version_ = 0;
  std::chrono::steady_clock::time_point seen_since_;
};

}  // namespace linkrec
