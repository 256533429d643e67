#pragma once

#include <chrono>
#include <list>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "core/base/mutex.h"
#include "core/base/ticker.h"

namespace linkrec {

// Interrupts waits that take too long. Thread-safe.
class Watchdog {
 public:
  // Returns the result of `wait`. If that takes longer than `limit`, the watchdog's thread calls
  // `interrupt`, perhaps several times, but never after this has returned.
  bool Limit(std::chrono::milliseconds limit, absl::FunctionRef<bool()> wait,
             absl::FunctionRef<void()> interrupt) ABSL_LOCKS_EXCLUDED(mutex_) {
    MutexLock lock(mutex_);
    const auto entry = waits_.insert(waits_.end(), {Clock::now() + limit, interrupt});
    lock.Unlock();
    const absl::Cleanup forget = [&] {
      const MutexLock erasing(mutex_);
      waits_.erase(entry);
    };
    return wait();
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Wait {
    Clock::time_point end;
    absl::FunctionRef<void()> interrupt;
  };

  void InterruptOverdue() ABSL_LOCKS_EXCLUDED(mutex_) {
    const MutexLock lock(mutex_);
    for (const Wait& wait : waits_) {
      if (wait.end < Clock::now()) wait.interrupt();
    }
  }

  Mutex mutex_;
  std::list<Wait> waits_ ABSL_GUARDED_BY(mutex_);
  std::jthread thread_ = Every(std::chrono::milliseconds(250), [this] { InterruptOverdue(); });
};

}  // namespace linkrec
