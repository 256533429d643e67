#include "client/load/load.h"

#include <sys/prctl.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <thread>
#include <vector>

#include "core/base/parallel.h"

namespace linkrec {
namespace {

using Seconds = std::chrono::duration<double>;

// A call that was due in time may still be sent for so many seconds after the end.
constexpr double kGrace = 1;

}  // namespace

LoadResult RunLoad(const LoadPlan& plan, absl::FunctionRef<absl::Status(size_t, uint64_t)> call) {
  const auto start = std::chrono::steady_clock::now();
  const auto now = [&] { return Seconds(std::chrono::steady_clock::now() - start).count(); };
  std::atomic<uint64_t> next = 0;
  std::vector<LoadResult> parts(plan.clients);
  ParallelFor(plan.clients, plan.clients, [&](size_t client) {
    prctl(PR_SET_TIMERSLACK, 1);  // Otherwise each sleep would be 50 µs too long.
    LoadResult& part = parts[client];
    while (now() < plan.seconds + kGrace) {
      const uint64_t number = next++;
      const double due = plan.rate > 0 ? number / plan.rate : now();
      if (due >= plan.seconds) return;
      std::this_thread::sleep_for(Seconds(due - now()));
      const absl::Status status = call(client, number);
      part.latencies.Add(now() - due);
      ++(status.ok() ? part.succeeded : part.failed);
      part.first_failure.Update(status);
    }
  });

  LoadResult result{.seconds = std::max(now(), plan.seconds)};
  for (const LoadResult& part : parts) {
    result.latencies.Add(part.latencies);
    result.succeeded += part.succeeded;
    result.failed += part.failed;
    result.first_failure.Update(part.first_failure);
  }
  const uint64_t due = std::ceil(plan.rate * plan.seconds);
  result.unsent = due - std::min(due, next.load());
  for (uint64_t number = due - result.unsent; number < due; ++number) {
    result.latencies.Add(result.seconds - number / plan.rate);
  }
  return result;
}

}  // namespace linkrec
