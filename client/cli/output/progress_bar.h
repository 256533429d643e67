#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace linkrec {

// One line on standard error with a bar, the rate and the time left. Draws nothing unless that is a
// terminal, and clears itself at the end.
class ProgressBar {
 public:
  // With kStreams, no bar is drawn if the command's results go to the terminal too.
  enum class Output { kAtTheEnd, kStreams };

  explicit ProgressBar(Output output = Output::kAtTheEnd);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { Clear(); }

  // `done` is the share that is finished, which is unknown for a pipe. Without a count of links,
  // the rate is shown in per cent.
  void Show(std::string_view label, std::optional<double> done, std::optional<uint64_t> links = {});
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  const bool enabled_;
  bool drawn_ = false;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point last_drawn_ = start_;
  std::optional<double> first_done_;  // This is above 0 for a job that was already running.
};

}  // namespace linkrec
