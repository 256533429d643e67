#pragma once

namespace linkrec {

// The release, such as "0.1.0".
const char* Version();

}  // namespace linkrec
