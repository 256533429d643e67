#pragma once

#include <map>
#include <string>
#include <thread>

#include "core/engine/sequencer.h"

namespace linkrec {

// Learns each graph's discount, and stores it by a command, so that all replicas use the same. It
// is thread-safe.
class DiscountKeeper {
 public:
  // If `automatic` is set, it learns by itself whenever enough new follows have been credited. The
  // sequencer must outlive it.
  DiscountKeeper(EngineParts state, Sequencer& sequencer, bool automatic);

  // Does nothing if there are too few follows, they say the same as before, or an arm of the
  // running experiment sets the discount.
  absl::Status Learn(const std::string& graph);

 private:
  void LearnWhereDue();

  const EngineParts state_;
  Sequencer& sequencer_;
  // The follows that each graph had been credited at the last attempt. Only the thread uses this.
  std::map<GraphKey, uint64_t> attempted_;
  std::jthread thread_;
};

}  // namespace linkrec
