#include "server/handlers/scoring.h"

namespace linkrec {
namespace {

// A single call walks from at most so many nodes, and scores at most so many given pairs.
constexpr int kFewSources = 2;
constexpr int kFewPairs = 100;

}  // namespace

Queue QueueOf(const v1::BatchRecommendRequest& request) {
  return request.nodes_size() <= kFewSources ? Queue::kList : Queue::kBulk;
}

Queue QueueOf(const v1::PredictRequest& request) {
  if (request.pairs_size() > kFewPairs) return Queue::kBulk;
  int sources = 0;
  for (int i = 0; i < request.pairs_size(); ++i)
    sources += i == 0 || request.pairs(i).source() != request.pairs(i - 1).source() ? 1 : 0;
  return sources <= kFewSources ? Queue::kList : Queue::kBulk;
}

absl::Status Scoring::ForEach(Queue queue, size_t count, Abandoned abandoned,
                              absl::FunctionRef<void(Recommender&, size_t)> work) {
  if (queue == Queue::kList) {
    for (size_t i = 0; i < count; ++i) work(single_, i);
    return absl::OkStatus();
  }
  const auto in_bulk = [&](size_t i) { work(bulk_, i); };
  return pool_.ForEach(count, in_bulk, abandoned) ? absl::OkStatus() : absl::CancelledError();
}

}  // namespace linkrec
