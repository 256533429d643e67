#include "server/handlers/list_stream.h"

#include <deque>
#include <utility>
#include <vector>

#include "core/base/limits.h"

namespace linkrec {
namespace {

// A round has about so many suggestions for each core, so that few cores idle at its end.
constexpr size_t kSuggestionsPerCore = 8 * kMaxListLength;

// Names the users from `next` on in the message, as many as it may have lists.
void AddUsers(const Graph& graph, const ListBatch& batch, NodeId& next,
              v1::RecommendAllResponse& message) {
  batch.Describe(message);
  message.set_total_lists(graph.member_count());
  for (; next < graph.node_count(); ++next) {
    if (!graph.IsMember(next)) continue;
    if (std::cmp_equal(message.lists_size(), MaxBatchNodes(batch.list_length()))) return;
    message.add_lists()->mutable_node()->assign(graph.Name(next));
  }
}

}  // namespace

absl::Status StreamAllLists(const Graph& graph, const ListBatch& batch, Scoring& scoring,
                            Send<v1::RecommendAllResponse> send, Abandoned abandoned) {
  const size_t lists_per_round =
      CoreCount() * kSuggestionsPerCore / std::max(batch.list_length(), kDefaultListLength);
  NodeId next = 0;
  do {
    std::deque<v1::RecommendAllResponse> round;
    std::vector<ListBatch::List*> lists;
    do {
      AddUsers(graph, batch, next, round.emplace_back());
      for (ListBatch::List& list : *round.back().mutable_lists()) lists.push_back(&list);
    } while (next < graph.node_count() && lists.size() < lists_per_round);
    // The metrics of lists are about those that somebody waits for, which these would drown out.
    LINKREC_RETURN_IF_ERROR(scoring.ForEach(
        Queue::kBulk, lists.size(), abandoned, [&](Recommender& recommender, size_t i) {
          batch.Fill(recommender, *lists[i], /*metrics=*/nullptr);
        }));
    for (const v1::RecommendAllResponse& message : round) {
      if (!send(message)) return absl::CancelledError();
    }
  } while (next < graph.node_count());
  return absl::OkStatus();
}

}  // namespace linkrec
