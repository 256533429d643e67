#pragma once

#include <functional>
#include <string>

namespace linkrec {

enum class Severity { kInfo, kError };

// Takes one line about something that happened in the background. Any thread may call it.
using Logger = std::function<void(Severity, const std::string&)>;

}  // namespace linkrec
