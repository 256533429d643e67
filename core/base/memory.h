#pragma once

#include <string_view>

#include "absl/status/status.h"

namespace linkrec {

// Fails unless the process can take that many more bytes: within the machine's free memory, its
// control group's limit and its own resource limits. `what` starts the message.
absl::Status CheckMemory(std::string_view what, double bytes);

}  // namespace linkrec
