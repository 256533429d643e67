#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <list>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/mutex.h"

namespace linkrec {

// A fixed number of threads of low priority, which the work of all callers takes turns on. A caller
// only waits, as a thread cannot raise its priority again. It is thread-safe.
class BackgroundPool {
 public:
  explicit BackgroundPool(int threads);
  ~BackgroundPool();

  // Calls work(i) once for each i below `count`, and returns true. If `abandoned` returns true
  // first, it starts no more and returns false. An exception of the work is thrown again here.
  bool ForEach(size_t count, absl::FunctionRef<void(size_t)> work,
               absl::FunctionRef<bool()> abandoned) ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  // The mutex guards all but `stopped`.
  struct Job {
    size_t count;
    absl::FunctionRef<void(size_t)> work;
    size_t next = 0;
    size_t running = 0;
    std::atomic<bool> stopped = false;
    std::exception_ptr failure;
    CondVar ended;
  };

  void Work() ABSL_LOCKS_EXCLUDED(mutex_);
  void End() ABSL_LOCKS_EXCLUDED(mutex_);

  const size_t thread_count_;
  Mutex mutex_;
  CondVar has_work_;
  // These jobs have indexes left, and the first has the next turn.
  std::list<Job*> jobs_ ABSL_GUARDED_BY(mutex_);
  bool ending_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace linkrec
