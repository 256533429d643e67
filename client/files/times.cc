#include "client/files/times.h"

#include "absl/strings/numbers.h"
#include "absl/time/time.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

std::optional<int64_t> Seconds(const std::string& text) {
  if (int64_t seconds = 0; absl::SimpleAtoi(text, &seconds)) return seconds;
  for (const char* format : {"%E4Y-%m-%d", "%E4Y-%m-%d%ET%H:%M:%E*S%Ez", "%E4Y-%m-%d%ET%H:%M:%E*S",
                             "%E4Y-%m-%d %H:%M:%E*S%Ez", "%E4Y-%m-%d %H:%M:%E*S"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, &time, nullptr)) return absl::ToUnixSeconds(time);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> ParseTime(const std::string& text) {
  const std::optional<int64_t> seconds = Seconds(text);
  return seconds >= kMinTime && seconds <= kMaxTime ? seconds : std::nullopt;
}

}  // namespace linkrec
