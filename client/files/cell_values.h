// What the text of one cell means: an id, a number, a time or nothing.

#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace linkrec {

// Returns Unix seconds in the years 1 to 9999, or fails with the end of a sentence about the text.
//
// Without a `format` it reads Unix time in the unit that its size implies, and
// dates in the forms that have only one meaning, as UTC unless they have an offset. The format is
// "seconds", "milliseconds", "spreadsheet" for day numbers, or a pattern for strptime.
absl::StatusOr<int64_t> ParseTime(std::string_view text, const std::string& format = "");

// Returns true for a date with its parts in any order, or a Unix time between 1973 and 2286.
bool LooksLikeTime(std::string_view text);

// Returns true if the text is empty, or is what some program writes for a missing value.
bool IsMissing(std::string_view text);

std::optional<double> NumberIn(std::string_view text);

// Returns what is wrong with an id from a file, or "". Unless `exact` is set, a valid id is also
// refused if it looks as if another program has damaged it.
std::string FaultOfId(std::string_view id, bool exact);

// Returns advice to add to the fault of a text if that may come from its encoding, or else "".
const char* EncodingHint(std::string_view text, std::string_view fault);

}  // namespace linkrec
