#pragma once

#include <string>

#include "core/graph/feedback.h"
#include "prometheus/registry.h"

namespace linkrec {

// Adds the series of one graph's results and of its running experiment. They come from the stored
// state, so they outlast a restart and are the same on every replica.
void AddFeedbackMetrics(const std::string& graph, const Feedback& feedback, Time now,
                        prometheus::Registry& registry);

}  // namespace linkrec
