#include "core/base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cmath>
#include <fstream>
#include <future>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/attempt.h"
#include "core/base/priority.h"

namespace linkrec {

int CoreCount() {
  static const int count = [] {
    cpu_set_t allowed;
    const double cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : std::thread::hardware_concurrency();
    // A container may have a quota of processor time, which counts as fewer cores.
    double quota = 0;
    double period = 0;
    const bool limited =
        static_cast<bool>(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period);
    return static_cast<int>(
        std::max(limited ? std::min(cores, std::ceil(quota / period)) : cores, 1.0));
  }();
  return count;
}

void StopDeadlockDetection() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

void UseSmallThreadStacks() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

void ParallelFor(int threads, size_t count, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&, is_low = HasLowPriority()] {
    if (is_low && !HasLowPriority()) LowerThreadPriority();
    const OnNoMemory throwing(OnNoMemory::kThrow);
    for (size_t index = next++; index < count; index = next++) {
      GiveWay();
      work(index);
    }
  };
  std::vector<std::future<void>> helpers;
  const size_t wanted = std::min<size_t>(threads > 0 ? threads : CoreCount(), count);
  try {
    while (helpers.size() + 1 < wanted) helpers.push_back(std::async(std::launch::async, drain));
  } catch (const std::system_error&) {
    // The threads that could be started do all the work.
  }
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace linkrec
