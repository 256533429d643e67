#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// The host of HOST:PORT. Fails for anything else.
absl::StatusOr<std::string> HostOf(const std::string& address);

// Whether HOST:PORT is on localhost, 127.x.x.x or [::1]. No name is looked up.
bool IsLoopback(const std::string& address);

}  // namespace linkrec
