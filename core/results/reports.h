// Turns a graph's counts into the API's reports.

#pragma once

#include "core/graph/feedback.h"
#include "linkrec/v1/feedback_service.pb.h"

namespace linkrec {

// Returns the results of the UTC days from that of `since` to that of `until`, without a revision.
v1::GetResultsResponse ResultsOf(const Feedback& feedback, Time since = kMinTime,
                                 Time until = kMaxTime);

v1::Experiment ReportOn(const Experiment& experiment);

v1::ListSettings MessageOf(const ListSettings& settings);

}  // namespace linkrec
