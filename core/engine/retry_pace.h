#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "core/base/error.h"

namespace linkrec {

// Spaces out the tries of background work that keeps failing, and tells which faults are worth a
// line in the server's log. One thread at a time may use it.
class RetryPace {
 public:
  using Clock = std::chrono::steady_clock;

  bool IsTimeToTry() const { return Clock::now() >= next_try_; }

  // Each failure in a row doubles the pause before the next try.
  void NoteTry(bool succeeded) {
    pause_ = succeeded ? Clock::duration() : std::clamp(2 * pause_, kShortestPause, kLongestPause);
    next_try_ = Clock::now() + pause_;
  }

  // Whether the status, which may be OK, is of another kind than the one before. Its message is not
  // compared, as that may hold numbers which change with each try.
  bool IsNews(const absl::Status& status) {
    absl::Status kind = status.ok() ? status : WithReason({status.code(), ""}, ReasonOf(status));
    return std::exchange(last_kind_, kind) != kind;
  }

 private:
  static constexpr Clock::duration kShortestPause = std::chrono::milliseconds(500);
  static constexpr Clock::duration kLongestPause = std::chrono::seconds(30);

  Clock::time_point next_try_;
  Clock::duration pause_{};
  absl::Status last_kind_;
};

}  // namespace linkrec
