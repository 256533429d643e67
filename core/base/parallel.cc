#include "core/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <atomic>
#include <cmath>
#include <fstream>
#include <future>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/attempt.h"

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

// On Linux, each thread has its own priority and time slice. A thread with a longer slice than
// others is interrupted as soon as one of them wakes. Kernels before 6.12 ignore the slice.
void LowerThreadPriority() {
  struct {
    uint32_t size = sizeof(*this);
    uint32_t policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = 15;
    uint32_t priority = 0;
    uint64_t slice_nanoseconds = 20'000'000;
    uint64_t deadline = 0;
    uint64_t period = 0;
  } attributes;  // The layout is that of sched_setattr(2), for which glibc has no wrapper.
  if (syscall(SYS_sched_setattr, 0, &attributes, 0) != 0)
    setpriority(PRIO_PROCESS, gettid(), attributes.nice);
}

void ParallelFor(int threads, size_t count, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    const OnNoMemory throwing(OnNoMemory::kThrow);
    for (size_t index = next++; index < count; index = next++) work(index);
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
