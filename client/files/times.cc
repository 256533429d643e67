#include "client/files/times.h"

#include <array>
#include <cmath>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "core/base/error.h"
#include "core/base/limits.h"

namespace linkrec {
namespace {

constexpr std::array kDates = {"%E4Y-%m-%d", "%E4Y/%m/%d", "%d.%m.%E4Y",
                               "%d %b %E4Y", "%d-%b-%E4Y", "%b %d, %E4Y"};
constexpr std::array kClocks = {
    " %H:%M:%E*S",   " %H:%M:%E*S %Ez", "%ET%H:%M:%E*S %Ez", "",
    "%ET%H:%M:%E*S", " %H:%M",          "%ET%H:%M",          "%ET%H:%M %Ez",
    " %H:%M %Ez",    " %I:%M:%S %p",    " %I:%M %p"};

std::optional<double> ByPattern(const std::string& pattern, absl::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(pattern, text, &time, nullptr)) return std::nullopt;
  return absl::ToUnixSeconds(time);
}

std::optional<double> ByAnyPattern(absl::string_view text) {
  absl::ConsumeSuffix(&text, " UTC");
  for (const char* date : kDates) {
    for (const char* clock : kClocks) {
      if (const auto seconds = ByPattern(std::string(date) + clock, text)) return seconds;
    }
  }
  return std::nullopt;
}

// Such as 20240517, which is also a second in August 1970.
bool IsCompactDate(double number) {
  const auto digits = static_cast<int64_t>(number);
  const int64_t month = digits / 100 % 100;
  const int64_t day = digits % 100;
  return month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

absl::StatusOr<double> ByUnit(double number, const std::string& format) {
  constexpr double kSpreadsheetEpoch = 25'569;  // the day number of 1970-01-01
  if (format == "seconds") return number;
  if (format == "milliseconds") return number / 1000;
  if (format == "spreadsheet") return std::round((number - kSpreadsheetEpoch) * 86'400);
  if (number > 1.9e7 && number < 2.1e7 && IsCompactDate(number)) {
    return absl::InvalidArgumentError(
        "could be a date or Unix seconds; give --time-format %E4Y%m%d or --time-format seconds");
  }
  // The day numbers of about 1990 to 2060.
  if (number > 33'000 && number < 58'500) {
    return absl::InvalidArgumentError(
        "could be a spreadsheet's date or Unix seconds; give --time-format spreadsheet or "
        "--time-format seconds");
  }
  // It is more likely in another unit, or a date written as digits.
  if (std::abs(number) >= 1e13 || (number >= 1e10 && number <= kMaxTime)) {
    return absl::InvalidArgumentError("would be after the year 2286; give --time-format");
  }
  return number > kMaxTime || number < kMinTime ? number / 1000 : number;
}

}  // namespace

absl::StatusOr<int64_t> ParseTime(std::string_view text, const std::string& format) {
  const absl::string_view view(text.data(), text.size());
  std::optional<double> seconds;
  if (format.find('%') != std::string::npos) {
    seconds = ByPattern(format, view);
    if (!seconds) return absl::InvalidArgumentError("does not match --time-format");
  } else if (double number = 0; absl::SimpleAtod(view, &number)) {
    LINKREC_ASSIGN_OR_RETURN(seconds, ByUnit(number, format));
  } else {
    seconds = ByAnyPattern(view);
  }
  if (!seconds) {
    return absl::InvalidArgumentError(
        "is neither Unix time nor a date with only one meaning; give --time-format, such as "
        "%d/%m/%Y");
  }
  if (*seconds >= kMinTime && *seconds <= kMaxTime)
    return static_cast<int64_t>(std::floor(*seconds));
  return absl::InvalidArgumentError("is outside the years 1 to 9999");
}

bool IsTimeFormat(const std::string& format) {
  return format.empty() || format == "seconds" || format == "milliseconds" ||
         format == "spreadsheet" || format.find('%') != std::string::npos;
}

}  // namespace linkrec
