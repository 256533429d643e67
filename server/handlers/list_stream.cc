#include "server/handlers/list_stream.h"

#include <atomic>
#include <chrono>
#include <future>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/attempt.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"

namespace linkrec {
namespace {

using Round = std::vector<v1::RecommendAllResponse>;

// A round has at least so many lists for each core, so that few cores idle at its end.
constexpr size_t kListsPerCore = 32;
// While a round is made, the call checks this often whether its caller has gone.
constexpr auto kCheckInterval = std::chrono::milliseconds(50);

// Makes one round after another. Only Stop may be called while a round is being made.
class RoundMaker {
 public:
  RoundMaker(const Graph& graph, const ListBatch& batch) : graph_(graph), batch_(batch) {}

  bool finished() const { return next_ == graph_.node_count(); }

  // A thread cannot raise its priority again, so each round gets a new one, and the caller's own
  // stays as it is.
  std::future<Round> StartNext() {
    return std::async(std::launch::async, [this] {
      LowerThreadPriority();
      const OnNoMemory throwing(OnNoMemory::kThrow);
      return Make();
    });
  }

  // Makes the running round end soon, with lists that are not filled in.
  void Stop() { stopped_ = true; }

 private:
  Round Make() {
    Round round;
    std::vector<ListBatch::List*> lists;
    do {
      AddUsers(round.emplace_back());
    } while (!finished() && round.size() * lists_per_message() < kListsPerCore * CoreCount());
    for (v1::RecommendAllResponse& message : round) {
      for (ListBatch::List& list : *message.mutable_lists()) lists.push_back(&list);
    }
    // The metrics of lists are about those that somebody waits for, which these would drown out.
    ParallelFor(0, lists.size(), [&](size_t i) {
      if (!stopped_) batch_.Fill(recommender_, *lists[i], /*metrics=*/nullptr);
    });
    return round;
  }

  // Names the next users in the message, as many as it may have lists.
  void AddUsers(v1::RecommendAllResponse& message) {
    batch_.Describe(message);
    message.set_total_lists(graph_.member_count());
    for (; !finished(); ++next_) {
      if (!graph_.IsMember(next_)) continue;
      if (std::cmp_equal(message.lists_size(), lists_per_message())) return;
      message.add_lists()->mutable_node()->assign(graph_.Name(next_));
    }
  }

  size_t lists_per_message() const { return MaxBatchNodes(batch_.list_length()); }

  const Graph& graph_;
  const ListBatch& batch_;
  // Other calls must never wait for scratch space that a thread of low priority holds.
  Recommender recommender_;
  NodeId next_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

absl::Status StreamAllLists(const Graph& graph, const ListBatch& batch,
                            Send<v1::RecommendAllResponse> send, Abandoned abandoned) {
  RoundMaker maker(graph, batch);
  std::future<Round> coming = maker.StartNext();
  // This runs before the future's destructor waits for the round.
  const absl::Cleanup stop = [&] { maker.Stop(); };
  while (coming.valid()) {
    while (coming.wait_for(kCheckInterval) != std::future_status::ready) {
      if (abandoned()) return absl::CancelledError();
    }
    const Round round = coming.get();
    if (!maker.finished()) coming = maker.StartNext();
    for (const v1::RecommendAllResponse& message : round) {
      if (!send(message)) return absl::CancelledError();
    }
  }
  return absl::OkStatus();
}

}  // namespace linkrec
