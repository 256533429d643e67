#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/feedback_service.pb.h"

namespace linkrec {

// FeedbackService: each handler validates, delegates and converts. Thread-safe.
class FeedbackHandlers {
 public:
  explicit FeedbackHandlers(Engine& engine) : engine_(engine) {}

  absl::Status ReportShown(const v1::ReportShownRequest& request,
                           v1::ReportShownResponse& response);
  absl::Status GetResults(const v1::GetResultsRequest& request,
                          v1::GetResultsResponse& response) const;
  absl::Status GetListPolicy(const v1::GetListPolicyRequest& request,
                             v1::GetListPolicyResponse& response) const;
  absl::Status SetListPolicy(const v1::SetListPolicyRequest& request,
                             v1::SetListPolicyResponse& response);

  // These are in experiment_handlers.cc.
  absl::Status StartExperiment(const v1::StartExperimentRequest& request,
                               v1::StartExperimentResponse& response);
  absl::Status StopExperiment(const v1::StopExperimentRequest& request,
                              v1::StopExperimentResponse& response);
  absl::Status ListExperiments(const v1::ListExperimentsRequest& request,
                               v1::ListExperimentsResponse& response) const;

 private:
  Engine& engine_;
};

}  // namespace linkrec
