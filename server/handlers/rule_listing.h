#pragma once

#include "absl/status/status.h"
#include "core/recommend/view.h"
#include "linkrec/v1/rule_service.pb.h"

namespace linkrec {

// Fills in one page of the rules of that kind, which is the request's. It fails only for a bad
// token.
absl::Status ListRulePage(const View& view, RuleKind kind, int page_size,
                          const v1::ListRulesRequest& request, v1::ListRulesResponse& response);

}  // namespace linkrec
