#pragma once

namespace linkrec {

// Returns the release, such as "0.1.0".
const char* Version();

}  // namespace linkrec
