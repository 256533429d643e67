#include "client/cli/output/attribute_values.h"

#include <cmath>

#include "absl/time/time.h"
#include "core/base/limits.h"
#include "fmt/format.h"

namespace linkrec {

Structured ShownNumber(double number) {
  const std::string digits = fmt::to_string(number);
  return {digits, digits};
}

Structured ShownTime(double seconds) {
  Structured shown = ShownNumber(seconds);
  if (seconds >= kMinTime && seconds <= kMaxTime && seconds == std::floor(seconds)) {
    shown.words = absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(seconds),
                                   absl::UTCTimeZone());
  }
  return shown;
}

Structured ShownValues(const v1::Values& values, bool as_list) {
  if (!values.texts().empty()) return ListOf({values.texts().begin(), values.texts().end()});
  Structured all;
  const auto add = [&](const Structured& one) {
    all.json += (all.json.empty() ? "" : ",") + one.json;
    all.words += (all.words.empty() ? "" : ", ") + one.words;
  };
  for (const double number : values.numbers()) add(ShownNumber(number));
  for (const int64_t time : values.times()) add(ShownTime(time));
  if (as_list || values.numbers_size() + values.times_size() != 1) all.json = "[" + all.json + "]";
  return all;
}

}  // namespace linkrec
