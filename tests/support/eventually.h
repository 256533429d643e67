#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace linkrec {

// Waits for something that happens in the background. The limit only keeps a failing test from
// hanging.
inline bool Eventually(const std::function<bool()>& condition,
                       std::chrono::seconds patience = std::chrono::minutes(4)) {
  const auto limit = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace linkrec
