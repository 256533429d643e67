#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/model_service.pb.h"
#include "server/handlers/call.h"

namespace linkrec {

// ModelService: each handler validates, delegates and converts. Thread-safe.
class ModelHandlers {
 public:
  explicit ModelHandlers(Engine& engine) : engine_(engine), keeper_(engine.keeper()) {}

  absl::Status Train(const v1::TrainRequest& request, Send<v1::TrainResponse> send);
  absl::Status Evaluate(const v1::EvaluateRequest& request, Send<v1::EvaluateResponse> send);
  absl::Status WatchJob(const v1::WatchJobRequest& request, Send<v1::WatchJobResponse> send);
  absl::Status CancelJob(const v1::CancelJobRequest& request, v1::CancelJobResponse& response);
  absl::Status ListJobs(const v1::ListJobsRequest& request, v1::ListJobsResponse& response);
  absl::Status ListModels(const v1::ListModelsRequest& request, v1::ListModelsResponse& response);
  absl::Status UseModel(const v1::UseModelRequest& request, v1::UseModelResponse& response);
  absl::Status ExportPositions(const v1::ExportPositionsRequest& request,
                               Send<v1::ExportPositionsResponse> send) const;

 private:
  Engine& engine_;
  ModelKeeper& keeper_;
};

}  // namespace linkrec
