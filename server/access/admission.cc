#include "server/access/admission.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace linkrec {
namespace {

constexpr size_t kMostLongCalls = 64;
// A waiting call checks this often whether its caller has gone.
constexpr auto kCheckInterval = std::chrono::milliseconds(50);

}  // namespace

// Only calls that score wait here for a core. The others start at once, and then wait, if at all,
// for the writer or for a lock.
Admission::Admission(size_t most_waiting)
    : list_(ScoringThreads(), most_waiting),
      bulk_(ScoringThreads(), most_waiting),
      quick_(most_waiting, 0),
      write_(most_waiting, 0),
      long_(std::min(most_waiting, kMostLongCalls), 0),
      revision_(most_waiting, 0) {}

size_t Admission::capacity() const {
  return list_.capacity() + bulk_.capacity() + quick_.capacity() + write_.capacity() +
         long_.capacity() + revision_.capacity();
}

absl::StatusOr<Admission::Ticket> Admission::Enter(Queue queue,
                                                   absl::FunctionRef<bool()> abandoned) {
  switch (queue) {
    case Queue::kList:
      return list_.Take(abandoned);
    case Queue::kBulk:
      return bulk_.Take(abandoned);
    case Queue::kQuick:
      return quick_.Take(abandoned);
    case Queue::kWrite:
      return write_.Take(abandoned);
    case Queue::kLong:
      return long_.Take(abandoned);
    case Queue::kRevision:
      return revision_.Take(abandoned);
  }
  return absl::InternalError("the call belongs to no queue");
}

void Admission::Leave::operator()(Places* places) const { places->Release(); }

absl::StatusOr<Admission::Ticket> Admission::Places::Take(absl::FunctionRef<bool()> abandoned) {
  MutexLock lock(mutex_);
  if (running_ < most_running_) {
    ++running_;
    return Ticket(this);
  }
  if (waiting_.size() >= most_waiting_) {
    return Error(Reason::kOverloaded,
                 "the server has too many calls of this kind; try again later");
  }
  Waiter waiter;
  const auto place = waiting_.insert(waiting_.end(), &waiter);
  while (!waiter.admitted) {
    waiter.woken.WaitUntil(mutex_, CondVar::Clock::now() + kCheckInterval);
    if (waiter.admitted) break;
    lock.Unlock();
    const bool gone = abandoned();
    lock.Lock();
    if (gone && !waiter.admitted) {
      waiting_.erase(place);
      return absl::CancelledError();
    }
  }
  return Ticket(this);
}

void Admission::Places::Release() {
  const MutexLock lock(mutex_);
  if (waiting_.empty()) {
    --running_;
    return;
  }
  Waiter* next = waiting_.front();
  waiting_.pop_front();
  next->admitted = true;
  next->woken.Signal();
}

}  // namespace linkrec
