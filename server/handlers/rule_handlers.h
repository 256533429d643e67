#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/rule_service.pb.h"

namespace linkrec {

// RuleService: each handler validates, delegates and converts. Thread-safe.
class RuleHandlers {
 public:
  explicit RuleHandlers(Engine& engine) : engine_(engine) {}

  absl::Status WriteRules(const v1::WriteRulesRequest& request, v1::WriteRulesResponse& response);
  absl::Status ListRules(const v1::ListRulesRequest& request,
                         v1::ListRulesResponse& response) const;
  absl::Status DeleteNodes(const v1::DeleteNodesRequest& request,
                           v1::DeleteNodesResponse& response);
  absl::Status FreeIds(const v1::FreeIdsRequest& request, v1::FreeIdsResponse& response);
  absl::Status MergeNodes(const v1::MergeNodesRequest& request, v1::MergeNodesResponse& response);

 private:
  Engine& engine_;
};

}  // namespace linkrec
