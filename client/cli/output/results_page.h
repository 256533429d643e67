#pragma once

#include <string>
#include <string_view>

#include "linkrec/v1/feedback_service.pb.h"

namespace linkrec {

// Returns the results and the experiments as one HTML page, for readers who do not know linkrec.
std::string ResultsPage(std::string_view graph, const v1::GetResultsResponse& results,
                        const v1::ListExperimentsResponse& experiments);

}  // namespace linkrec
