#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "client/load/latencies.h"

namespace linkrec {

struct LoadPlan {
  int clients = 1;  // the most calls under way at once
  double seconds = 1;
  double rate = 0;  // calls a second; 0 for as many as the clients manage
};

struct LoadResult {
  double rate() const { return succeeded / seconds; }

  double seconds = 0;
  Latencies latencies;  // of all calls; an unsent one counts with its wait until the end
  uint64_t succeeded = 0;
  uint64_t failed = 0;
  absl::Status first_failure;
  uint64_t unsent = 0;  // calls that were due, but found no free client before the end
};

// Makes the calls, each client on a thread of its own. `call` gets the numbers of the client and of
// the call.
//
// At a fixed rate a call's latency runs from when it was due, not from when a client was free to
// send it. Otherwise a stalled server would slow the load down, and hide its own worst times.
LoadResult RunLoad(const LoadPlan& plan, absl::FunctionRef<absl::Status(size_t, uint64_t)> call);

}  // namespace linkrec
