#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/load/latencies.h"

namespace linkrec {

struct LoadPlan {
  int clients = 1;  // At most so many calls are under way at once.
  double seconds = 1;
  double rate = 0;  // So many calls are due a second; with 0, the clients send all they can.
};

struct LoadResult {
  double rate() const { return succeeded / seconds; }

  double seconds = 0;
  Latencies latencies;  // A call that was never sent counts with its wait until the end.
  uint64_t succeeded = 0;
  uint64_t failed = 0;
  absl::Status first_failure;
  uint64_t unsent = 0;  // These calls were due, but found no free client before the end.
};

// Makes the calls, each client on a thread of its own. `call` gets the numbers of the client and of
// the call.
//
// At a fixed rate a call's latency runs from when it was due, not from when a client was free to
// send it. Otherwise a stalled server would slow the load down, and hide its own worst times.
LoadResult RunLoad(const LoadPlan& plan, absl::FunctionRef<absl::Status(size_t, uint64_t)> call);

}  // namespace linkrec
