#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace linkrec {

// Returns the host of HOST:PORT, and fails for text of any other form.
absl::StatusOr<std::string> HostOf(const std::string& address);

// Returns true if HOST:PORT is on localhost, 127.x.x.x or [::1]. No name is looked up.
bool IsLoopback(const std::string& address);

}  // namespace linkrec
