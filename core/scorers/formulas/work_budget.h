#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace linkrec {

// Bounds the work of one answer around giant nodes, and remembers whether that cost anything. The
// default is for a scorer that was asked for by name, and is meant to be exact.
struct WorkBudget {
  // For the server's own choice of scorer, which is meant to be quick.
  static WorkBudget Quick() { return {.middles = 3000, .steps = 300'000}; }

  size_t middles = 1'000'000;  // in each direction
  size_t steps = 20'000'000;   // from a middle node onwards
  uint32_t longest_list = std::numeric_limits<uint32_t>::max();
  bool cut = false;
};

}  // namespace linkrec
