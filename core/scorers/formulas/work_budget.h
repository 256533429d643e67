#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace linkrec {

// Bounds the work of one answer around nodes with very many links, and records whether any work was
// left out. The defaults are for a scorer that was asked for by name, whose answers should be
// exact.
struct WorkBudget {
  // Returns the smaller budget that applies when the server chooses the scorer.
  static WorkBudget Quick() { return {.middles = 3000, .steps = 300'000}; }

  // The most middle nodes that are taken in each direction.
  size_t middles = 1'000'000;
  // The most links that are walked from all middle nodes together.
  size_t steps = 20'000'000;
  // A middle node's list is skipped if it is longer than this.
  uint32_t longest_list = std::numeric_limits<uint32_t>::max();
  // Whoever leaves out work because of these bounds sets this.
  bool cut = false;
};

}  // namespace linkrec
