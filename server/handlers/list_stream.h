#pragma once

#include "server/handlers/call.h"
#include "server/handlers/list_batch.h"

namespace linkrec {

// Sends the list of each member of the batch's graph. The lists are made in rounds, on all cores at
// low priority. One round is made while the one before it is sent, and no more are in memory.
absl::Status StreamAllLists(const Graph& graph, const ListBatch& batch,
                            Send<v1::RecommendAllResponse> send, Abandoned abandoned);

}  // namespace linkrec
