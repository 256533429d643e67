#pragma once

#include "core/engine/engine.h"
#include "core/learning/recommender.h"
#include "linkrec/v1/link_service.pb.h"
#include "server/call.h"

namespace linkrec {

// LinkService: each handler validates, delegates and converts. Thread-safe.
class LinkHandlers {
 public:
  explicit LinkHandlers(Engine& engine) : engine_(engine) {}

  absl::Status Recommend(const v1::RecommendRequest& request, v1::RecommendResponse& response);
  absl::Status BatchRecommend(const v1::BatchRecommendRequest& request,
                              v1::BatchRecommendResponse& response, Abandoned abandoned);
  absl::Status Predict(const v1::PredictRequest& request, v1::PredictResponse& response,
                       Abandoned abandoned);
  absl::Status WriteLinks(const v1::WriteLinksRequest& request, v1::WriteLinksResponse& response);
  absl::Status GetNode(const v1::GetNodeRequest& request, v1::GetNodeResponse& response) const;
  absl::Status ListLinks(const v1::ListLinksRequest& request,
                         v1::ListLinksResponse& response) const;

 private:
  Engine& engine_;
  Recommender recommender_;
};

}  // namespace linkrec
