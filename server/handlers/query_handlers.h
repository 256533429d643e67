#pragma once

#include "core/engine/engine.h"
#include "linkrec/v1/link_service.pb.h"
#include "server/handlers/call.h"
#include "server/handlers/scoring.h"
#include "server/metrics/metrics.h"

namespace linkrec {

// The calls of LinkService that score: each handler validates, delegates and converts. Thread-safe.
class QueryHandlers {
 public:
  QueryHandlers(Engine& engine, Metrics& metrics) : engine_(engine), metrics_(metrics) {}

  absl::Status Recommend(const v1::RecommendRequest& request, v1::RecommendResponse& response);
  absl::Status BatchRecommend(const v1::BatchRecommendRequest& request,
                              v1::BatchRecommendResponse& response, Abandoned abandoned);
  absl::Status RecommendAll(const v1::RecommendAllRequest& request,
                            Send<v1::RecommendAllResponse> send, Abandoned abandoned);
  absl::Status FindSimilar(const v1::FindSimilarRequest& request,
                           v1::FindSimilarResponse& response);
  absl::Status Explain(const v1::ExplainRequest& request, v1::ExplainResponse& response);
  absl::Status Predict(const v1::PredictRequest& request, v1::PredictResponse& response,
                       Abandoned abandoned);

 private:
  Engine& engine_;
  Metrics& metrics_;
  Scoring scoring_;
  Recommender& recommender_ = scoring_.for_single_calls();
};

}  // namespace linkrec
