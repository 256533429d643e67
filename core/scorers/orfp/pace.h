#pragma once

#include <algorithm>

namespace linkrec::orfp {

// The share of the learning rate to use: all of it for the first half of the steps, then down to
// nothing.
inline float Pace(int step, int steps) { return std::min(1.0F, 2 * (1 - 1.0F * step / steps)); }

}  // namespace linkrec::orfp
