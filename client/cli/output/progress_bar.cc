#include "client/cli/output/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "core/base/text.h"
#include "fmt/core.h"

namespace linkrec {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr int kBarWidth = 20;
constexpr char kEraseLine[] = "\r\x1b[K";

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(Output output)
    : enabled_(isatty(STDERR_FILENO) == 1 &&
               (output == Output::kAtTheEnd || isatty(STDOUT_FILENO) == 0)) {}

void ProgressBar::Show(std::string_view label, std::optional<double> done,
                       std::optional<uint64_t> links) {
  if (!first_done_) first_done_ = links ? 0 : done;
  const Clock::time_point now = Clock::now();
  if (!enabled_ || now - last_drawn_ < kRedrawInterval) return;
  last_drawn_ = now;

  const double seconds = std::chrono::duration<double>(now - start_).count();
  std::string line;
  double rate = 0;
  if (done) {
    const int filled = std::clamp<int>(*done * kBarWidth, 0, kBarWidth);
    line = fmt::format("[{:<{}}] {:3.0f}%  ", std::string(filled, '#'), kBarWidth, 100 * *done);
    rate = (*done - first_done_.value_or(0)) / seconds;
  }
  line += links ? fmt::format("{} links  {:.0f}/s  ", *links, *links / seconds)
                : fmt::format("{:.1f}%/s  ", 100 * rate);
  if (rate > 0) {
    const auto left = static_cast<int64_t>((1 - *done) / rate);
    line += fmt::format("{}:{:02} left  ", left / 60, left % 60);
  }
  line += Printable(label);
  // A line that wraps could not be erased.
  std::fputs((kEraseLine + line.substr(0, TerminalWidth() - 1)).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::Clear() {
  if (drawn_) std::fputs(kEraseLine, stderr);
  drawn_ = false;
}

}  // namespace linkrec
