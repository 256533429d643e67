#pragma once

#include <chrono>
#include <list>
#include <mutex>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "core/base/ticker.h"

namespace linkrec {

// Ends waits that take too long. Thread-safe.
class Watchdog {
 public:
  // Returns wait(). If that takes longer than `limit`, another thread calls `interrupt` meanwhile.
  bool Limit(std::chrono::milliseconds limit, absl::FunctionRef<bool()> wait,
             absl::FunctionRef<void()> interrupt) {
    std::unique_lock lock(mutex_);
    const auto entry = waits_.insert(waits_.end(), {Clock::now() + limit, interrupt});
    lock.unlock();
    const absl::Cleanup forget = [&] {
      lock.lock();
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

  std::mutex mutex_;
  std::list<Wait> waits_;
  std::jthread thread_ = Every(std::chrono::milliseconds(250), [this] {
    const std::lock_guard lock(mutex_);
    for (const Wait& wait : waits_) {
      if (wait.end < Clock::now()) wait.interrupt();
    }
  });
};

}  // namespace linkrec
