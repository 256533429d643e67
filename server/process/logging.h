#pragma once

#include <string>

namespace linkrec {

// Sends spdlog's messages to standard error, each as exactly one line whatever text it holds.
// `level` is one of spdlog's names. Call it before any thread starts.
void StartLogging(const std::string& level, bool json);

}  // namespace linkrec
