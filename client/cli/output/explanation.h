#pragma once

#include "client/cli/output/output.h"
#include "linkrec/v1/link_service.pb.h"

namespace linkrec {

// Prints whether an account would be offered, and why: in sentences for a table, and otherwise as
// one record.
absl::Status PrintExplanation(Format format, const v1::ExplainRequest& question,
                              const v1::ExplainResponse& answer);

}  // namespace linkrec
