#include "core/base/background_pool.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "core/base/attempt.h"
#include "core/base/priority.h"

namespace linkrec {
namespace {

// A thread takes at most this many indexes in one turn.
constexpr size_t kLongestTurn = 16;
constexpr auto kCheckInterval = std::chrono::milliseconds(20);

}  // namespace

BackgroundPool::BackgroundPool(int threads) : thread_count_(threads) {
  absl::Cleanup on_failure = [this] { End(); };
  while (threads_.size() < thread_count_) threads_.emplace_back([this] { Work(); });
  std::move(on_failure).Cancel();
}

BackgroundPool::~BackgroundPool() { End(); }

void BackgroundPool::End() {
  const MutexLock lock(mutex_);
  ending_ = true;
  has_work_.SignalAll();
}

bool BackgroundPool::ForEach(size_t count, absl::FunctionRef<void(size_t)> work,
                             absl::FunctionRef<bool()> abandoned) {
  if (count == 0) return true;
  Job job{count, work};
  MutexLock lock(mutex_);
  jobs_.push_back(&job);
  // The threads use the job, so nothing may throw until they are done with it.
  const OnNoMemory waiting(OnNoMemory::kWait);
  has_work_.SignalAll();
  while (job.running > 0 || (job.next < count && !job.stopped)) {
    if (job.ended.WaitUntil(mutex_, CondVar::Clock::now() + kCheckInterval)) continue;
    lock.Unlock();
    if (abandoned()) job.stopped = true;
    lock.Lock();
  }
  jobs_.remove(&job);
  if (job.failure) std::rethrow_exception(job.failure);
  return !job.stopped;
}

void BackgroundPool::Work() {
  LowerThreadPriority();
  MutexLock lock(mutex_);
  while (true) {
    while (!ending_ && jobs_.empty()) has_work_.Wait(mutex_);
    if (ending_) return;
    Job& job = *jobs_.front();
    const size_t begin = job.next;
    // Turns get shorter towards the end, so that all threads finish together.
    const size_t end = job.next +=
        std::clamp<size_t>((job.count - begin) / (2 * thread_count_), 1, kLongestTurn);
    jobs_.splice(jobs_.end(), jobs_, jobs_.begin());
    if (end == job.count || job.stopped) jobs_.pop_back();
    ++job.running;
    lock.Unlock();
    std::exception_ptr failure;
    try {
      const OnNoMemory throwing(OnNoMemory::kThrow);
      for (size_t index = begin; index < end && !job.stopped; ++index) {
        GiveWay();
        job.work(index);
      }
    } catch (...) {
      failure = std::current_exception();
      job.stopped = true;
    }
    lock.Lock();
    if (failure) job.failure = std::exchange(failure, nullptr);
    if (--job.running == 0 && (job.next == job.count || job.stopped)) job.ended.Signal();
  }
}

}  // namespace linkrec
