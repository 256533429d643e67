#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/base/attempt.h"

namespace linkrec {

// Returns false, at once, if a stop is requested.
inline bool Sleep(const std::stop_token& stop, std::chrono::milliseconds time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

// A thread that calls `tick` after each interval, until it is destroyed. A tick that throws is
// given up, and the next one comes as usual; a tick that must report that uses Attempt itself.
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
