#include "core/base/parallel.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace linkrec {

int CoreCount() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

// On Linux the nice value belongs to the thread.
void LowerThreadPriority() { setpriority(PRIO_PROCESS, gettid(), 15); }

void ParallelFor(int threads, size_t count, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  const size_t wanted = std::min<size_t>(threads > 0 ? threads : CoreCount(), count);
  while (helpers.size() + 1 < wanted) helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace linkrec
