#include "server/access/admission.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace linkrec {
namespace {

constexpr size_t kMostLongCalls = 64;
constexpr auto kLookInterval = std::chrono::milliseconds(50);

}  // namespace

Admission::Admission(size_t most_waiting) {
  const auto limit = [&](Lane lane, size_t running, size_t waiting) {
    queues_[static_cast<size_t>(lane)].most_running = running;
    queues_[static_cast<size_t>(lane)].most_waiting = waiting;
  };
  limit(Lane::kList, ScoringThreads(), most_waiting);
  limit(Lane::kBulk, ScoringThreads(), most_waiting);
  // These wait, if at all, for the writer or a lock.
  limit(Lane::kQuick, most_waiting, 0);
  limit(Lane::kWrite, most_waiting, 0);
  limit(Lane::kAwait, most_waiting, 0);
  limit(Lane::kLong, std::min(most_waiting, kMostLongCalls), 0);
}

size_t Admission::capacity() const {
  size_t calls = 0;
  for (const Queue& queue : queues_) calls += queue.most_running + queue.most_waiting;
  return calls;
}

absl::StatusOr<Admission::Ticket> Admission::Enter(Lane lane, absl::FunctionRef<bool()> abandoned) {
  Queue& queue = queues_[static_cast<size_t>(lane)];
  std::unique_lock lock(queue.mutex);
  if (queue.running < queue.most_running) {
    ++queue.running;
    return Ticket(&queue);
  }
  if (queue.waiting.size() >= queue.most_waiting) {
    return Error(Reason::kOverloaded,
                 "the server has too many calls of this kind; try again later");
  }
  Waiter waiter;
  const auto place = queue.waiting.insert(queue.waiting.end(), &waiter);
  while (!waiter.woken.wait_for(lock, kLookInterval, [&] { return waiter.admitted; })) {
    lock.unlock();
    const bool gone = abandoned();
    lock.lock();
    if (gone && !waiter.admitted) {
      queue.waiting.erase(place);
      return absl::CancelledError();
    }
  }
  return Ticket(&queue);
}

void Admission::Leave::operator()(Queue* queue) const {
  const std::lock_guard lock(queue->mutex);
  if (queue->waiting.empty()) {
    --queue->running;
    return;
  }
  Waiter* next = queue->waiting.front();
  queue->waiting.pop_front();
  next->admitted = true;
  next->woken.notify_one();
}

}  // namespace linkrec
