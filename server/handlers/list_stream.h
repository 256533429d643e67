#pragma once

#include "server/handlers/call.h"
#include "server/handlers/list_batch.h"
#include "server/handlers/scoring.h"

namespace linkrec {

// Sends the list of each member of the batch's graph. The lists are made in rounds, of which only
// one is in memory.
absl::Status StreamAllLists(const Graph& graph, const ListBatch& batch, Scoring& scoring,
                            Send<v1::RecommendAllResponse> send, Abandoned abandoned);

}  // namespace linkrec
