#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "core/base/attempt.h"
#include "core/base/mutex.h"

namespace linkrec {

// Sleeps for that long and returns true, or returns false as soon as a stop is requested.
inline bool Sleep(const std::stop_token& stop, std::chrono::milliseconds time) {
  const auto end = CondVar::Clock::now() + time;
  Mutex mutex;
  CondVar stopped;
  const std::stop_callback wake(stop, [&] {
    const MutexLock lock(mutex);
    stopped.Signal();
  });
  const MutexLock lock(mutex);
  while (!stop.stop_requested() && stopped.WaitUntil(mutex, end)) {
  }
  return !stop.stop_requested();
}

// Returns a thread that calls `tick` after each interval, until it is destroyed. A tick that throws
// is given up, and the next comes as usual. A tick that must report its failure uses Attempt
// itself.
inline std::jthread Every(std::chrono::milliseconds interval, std::function<void()> tick) {
  return std::jthread([interval, tick = std::move(tick)](const std::stop_token& stop) {
    const auto work = [&] {
      tick();
      return absl::OkStatus();
    };
    while (Sleep(stop, interval)) Attempt("background work", work).IgnoreError();
  });
}

}  // namespace linkrec
