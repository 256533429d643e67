#pragma once

#include "absl/status/status.h"
#include "core/base/background_pool.h"
#include "core/base/parallel.h"
#include "core/recommend/recommender.h"
#include "linkrec/v1/link_service.pb.h"
#include "server/access/admission.h"
#include "server/handlers/call.h"

namespace linkrec {

// These return kList for a request that is about as small as one for a list, and otherwise kBulk.
Queue QueueOf(const v1::BatchRecommendRequest& request);
Queue QueueOf(const v1::PredictRequest& request);

// Decides where scores are computed. A single call is answered on its own thread. All bulk calls
// share one thread of low priority for each core, and have scratch space of their own, so a single
// call waits for neither. It is thread-safe.
class Scoring {
 public:
  Recommender& for_single_calls() { return single_; }

  // Calls work(recommender, i) once for each i below `count`, unless the call is abandoned.
  absl::Status ForEach(Queue queue, size_t count, Abandoned abandoned,
                       absl::FunctionRef<void(Recommender&, size_t)> work);

 private:
  Recommender single_;
  Recommender bulk_;
  BackgroundPool pool_{CoreCount()};
};

}  // namespace linkrec
