#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// Unix seconds, within the years 1 to 9999. Fails with the end of a sentence about the text.
//
// Without a `format` it reads Unix seconds, Unix milliseconds (numbers too large for seconds), and
// dates in the forms that have only one meaning, as UTC unless they have an offset. The format is
// "seconds", "milliseconds", "spreadsheet" for day numbers, or a pattern for strptime.
absl::StatusOr<int64_t> ParseTime(std::string_view text, const std::string& format = "");

bool IsTimeFormat(const std::string& format);

}  // namespace linkrec
