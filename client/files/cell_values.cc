#include "client/files/cell_values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec {
namespace {

constexpr std::array kDates = {"%E4Y-%m-%d", "%E4Y/%m/%d",  "%d.%m.%E4Y",    "%d %b %E4Y",
                               "%d-%b-%E4Y", "%b %d, %E4Y", "%a, %d %b %E4Y"};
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
  absl::ConsumeSuffix(&text, " UTC") || absl::ConsumeSuffix(&text, " GMT");
  for (const char* date : kDates) {
    for (const char* clock : kClocks) {
      if (const auto seconds = ByPattern(std::string(date) + clock, text)) return seconds;
    }
  }
  return ByPattern("%a %b %d %H:%M:%S %z %E4Y", text);
}

absl::StatusOr<double> ByUnit(double number, const std::string& format) {
  constexpr double kSpreadsheetEpoch = 25'569;  // This is the day number of 1970-01-01.
  if (format == "seconds") return number;
  if (format == "milliseconds") return number / 1000;
  if (format == "spreadsheet") return std::round((number - kSpreadsheetEpoch) * 86'400);
  // A date like 20240517, or a spreadsheet's day number, is also a valid Unix time in 1970.
  const bool digits = number > 1.9e7 && number < 2.1e7 &&
                      ByPattern("%E4Y%m%d", std::to_string(std::lround(number)));
  if (digits || (number > 33'000 && number < 58'500)) {
    return absl::InvalidArgumentError(fmt::format(
        "could be a date or Unix seconds; give --time-format {} or --time-format seconds",
        digits ? "%E4Y%m%d" : "spreadsheet"));
  }
  if (number >= 1e14) return number / (number >= 1e17 ? 1e9 : 1e6);
  // A number of this size is more likely in another unit, or a date written as digits.
  if (std::abs(number) >= 1e13 || (number >= 1e10 && number <= kMaxTime))
    return absl::InvalidArgumentError("would be after the year 2286; give --time-format");
  return number > kMaxTime || number < kMinTime ? number / 1000 : number;
}

// Returns how the id seems to have been damaged, or null if it looks sound.
const char* Damage(std::string_view id) {
  if (IsMissing(id)) return "stands for a missing value";
  if (std::ranges::all_of(id, [](char c) { return absl::ascii_isalnum(c) || c == '_'; }))
    return nullptr;
  if (id.find_first_not_of("-<>") == id.npos) return "is only a dash or an arrow";
  const auto has = [&](const char* part) { return id.find(part) != id.npos; };
  const bool numeric = id.find_first_not_of("0123456789.,Ee+", 1) == id.npos;
  const bool with_point = id.ends_with(".0") && std::ranges::count(id, '.') == 1;
  if (numeric && absl::ascii_isdigit(id[0]) && (with_point || has("+") || has(",")))
    return "looks like a number that was rewritten";
  if (id.find_first_of("[(") == 0 && (numeric || has(",") || has("'"))) return "looks like a list";
  const bool quoted = id.find_first_of("\"'") == 0 && id.back() == id[0];
  if (quoted || has("\\\\")) return "still has a program's quotes or escapes";
  // These two bytes start the characters that boxes are drawn with.
  return id.starts_with("| ") || id.starts_with("\xe2\x94") ? "is part of a drawn table" : nullptr;
}

}  // namespace

absl::StatusOr<int64_t> ParseTime(std::string_view text, const std::string& format) {
  const absl::string_view view(text.data(), text.size());
  std::optional<double> seconds;
  if (format.find('%') != std::string::npos) {
    seconds = ByPattern(format, view);
    constexpr double kYear100 = -5.9e10;  // %Y reads "24" as the year 24.
    if (seconds < kYear100) return absl::InvalidArgumentError("does not match --time-format");
  } else if (const auto number = NumberIn(text)) {
    LINKREC_ASSIGN_OR_RETURN(seconds, ByUnit(*number, format));
  } else {
    seconds = ByAnyPattern(view);
  }
  if (!seconds) {
    return absl::InvalidArgumentError(
        "is neither Unix time nor a date with only one meaning; give --time-format, such as "
        "%d/%m/%Y if the day comes first or %m/%d/%Y if the month does");
  }
  if (*seconds >= kMinTime && *seconds <= kMaxTime)
    return static_cast<int64_t>(std::floor(*seconds));
  return absl::InvalidArgumentError("is outside the years 1 to 9999");
}

bool LooksLikeTime(std::string_view text) {
  if (text.size() < 6 || text.size() > 40) return false;
  if (const auto number = NumberIn(text))
    return number >= 1e8 && ParseTime(text).value_or(kMaxTime) < 1e10;
  const std::string_view date = text.substr(0, text.find_first_not_of("0123456789/"));
  return std::ranges::count(date, '/') == 2 ||
         (text.find_first_of("0123456789") != text.npos && ParseTime(text).ok());
}

bool IsMissing(std::string_view text) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"NULL", "null", "\\N", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None"});
  if (text.size() > 4) return text == "0000-00-00" || text.starts_with("0000-00-00 ");
  return text.empty() || (!absl::ascii_isdigit(text[0]) && std::ranges::count(kWords, text) > 0);
}

std::optional<double> NumberIn(std::string_view text) {
  if (int64_t whole = 0; absl::SimpleAtoi({text.data(), text.size()}, &whole)) return whole;
  double number = 0;
  const bool found = absl::SimpleAtod({text.data(), text.size()}, &number) && std::isfinite(number);
  return found ? std::optional(number) : std::nullopt;
}

std::string FaultOfId(std::string_view id, bool exact) {
  const char* invalid = IdFault(id);
  const char* fault = invalid != nullptr || exact ? invalid : Damage(id);
  if (fault == nullptr) return "";
  std::string text = fmt::format("the id {} {}", Quoted(id), fault);
  if (invalid == nullptr) return text + "; export plain CSV, or if it is right give --exact-ids";
  return text + EncodingHint(id, invalid);
}

const char* EncodingHint(std::string_view text, std::string_view fault) {
  if (!fault.ends_with("UTF-8 text") && text.find('\0') == text.npos) return "";
  return "; name the file's encoding with --encoding, such as windows-1252";
}

}  // namespace linkrec
