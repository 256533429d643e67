#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// A small file of tokens or keys, without a byte order mark; nothing for an empty path. A failure
// names the flag, and not the path, which may be a secret given by mistake.
absl::StatusOr<std::string> ReadSecretFile(std::string_view flag, const std::string& path);

// 16 to 512 of the characters that RFC 6750 allows in a bearer token.
bool IsToken(std::string_view text);
inline constexpr char kTokenForm[] = "16 to 512 of the characters A-Z a-z 0-9 - . _ ~ + / =";

// 128 bits that cannot be guessed, in hexadecimal.
std::string RandomName();

}  // namespace linkrec
