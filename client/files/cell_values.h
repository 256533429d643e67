// What the text of one cell means: an id, a number, a time or nothing.

#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace linkrec {

// Unix seconds, within the years 1 to 9999. Fails with the end of a sentence about the text.
//
// Without a `format` it reads Unix time in the unit that its size implies, and
// dates in the forms that have only one meaning, as UTC unless they have an offset. The format is
// "seconds", "milliseconds", "spreadsheet" for day numbers, or a pattern for strptime.
absl::StatusOr<int64_t> ParseTime(std::string_view text, const std::string& format = "");

// Whether the text is a date, in whatever order, or a Unix time between 1973 and 2286.
bool LooksLikeTime(std::string_view text);

// Whether it is empty, or what some program writes for a value that does not exist.
bool IsMissing(std::string_view text);

std::optional<double> NumberIn(std::string_view text);

// What is wrong with an id from a file, or nothing. Unless `exact`, that includes a valid id that
// looks like the damage that other programs do.
std::string FaultOfId(std::string_view id, bool exact);

}  // namespace linkrec
