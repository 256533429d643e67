// What counts as an id, and how users' text is shown to people.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace linkrec {

// Returns null for a valid id, which is 1 to 256 bytes of UTF-8 without control characters.
// Otherwise it returns the end of a sentence about the id, such as "is empty".
const char* IdFault(std::string_view id);

// Does the same for the name of an attribute, which is an id of at most 64 bytes without any of the
// characters = ! < >. A text value is valid if it is a valid id.
const char* AttributeNameFault(std::string_view name);

// Fails unless the name is 1 to 64 of the characters A-Z a-z 0-9 _ . -
absl::Status CheckGraphName(std::string_view name);

// Fails unless the name of a screen, an experiment or an arm is 1 to 32 of the same characters.
absl::Status CheckLabel(std::string_view field, std::string_view label);

// Returns `text` with escapes for whatever a terminal or a log would act on: control characters,
// line separators, direction overrides and bytes that are not UTF-8.
std::string Printable(std::string_view text);

// Returns the text for use inside a message: printable, in double quotes, and cut short if long.
std::string Quoted(std::string_view text);

// Returns the number of terminal columns that printable text takes.
size_t DisplayWidth(std::string_view text);

}  // namespace linkrec
