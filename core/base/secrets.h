#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// Returns the text of a small file of tokens or keys, without any byte order mark, or "" if `path`
// is empty. A failure names the flag and not the path, which may be a secret given by mistake.
absl::StatusOr<std::string> ReadSecretFile(std::string_view flag, const std::string& path);

// Returns true if the text is 16 to 512 of the characters that RFC 6750 allows in a bearer token.
bool IsToken(std::string_view text);
inline constexpr char kTokenForm[] = "16 to 512 of the characters A-Z a-z 0-9 - . _ ~ + / =";

// Returns 128 bits that cannot be guessed, in hexadecimal.
std::string RandomName();

}  // namespace linkrec
