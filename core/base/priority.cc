#include "core/base/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>
#include <utility>

namespace linkrec {
namespace {

using Clock = std::chrono::steady_clock;

// A thread works at least this long between two naps.
constexpr std::chrono::microseconds kShortestStretch(100);
// While a call is running, a nap is this many times as long as the work before it, up to a limit.
constexpr int kNapPerWork = 9;
constexpr std::chrono::microseconds kShortestNap(1);
constexpr std::chrono::milliseconds kLongestNap(10);
// A thread that has kept its core for this long is in nobody's way.
constexpr std::chrono::milliseconds kContentionMemory(20);

std::atomic<uint64_t> calls_begun = 0;
std::atomic<uint64_t> calls_ended = 0;
std::atomic<int> hurried = 0;
thread_local bool is_low = false;

// Returns whether the calling thread has lately had to yield its core to another.
bool IsContended(Clock::time_point now) {
  thread_local int64_t preemptions = 0;
  thread_local Clock::time_point last_preempted;
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  if (std::exchange(preemptions, usage.ru_nivcsw) != usage.ru_nivcsw) last_preempted = now;
  return now - last_preempted < kContentionMemory;
}

// Returns the processor time that the calling thread has used since it last asked.
Clock::duration WorkSinceLastTime() {
  thread_local Clock::duration before{};
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  const Clock::duration total =
      std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  return total - std::exchange(before, total);
}

}  // namespace

// On Linux, each thread has its own priority and time slice. A thread with a longer slice than
// others is interrupted as soon as one of them wakes. Kernels before 6.12 ignore the slice.
void LowerThreadPriority() {
  is_low = true;
  struct {
    uint32_t size = sizeof(*this);
    uint32_t policy = SCHED_OTHER;
    uint64_t flags = 0;
    int32_t nice = 15;
    uint32_t priority = 0;
    uint64_t slice_nanoseconds = 20'000'000;
    uint64_t deadline = 0;
    uint64_t period = 0;
  } attributes;  // The layout is that of sched_setattr(2), for which glibc has no wrapper.
  if (syscall(SYS_sched_setattr, 0, &attributes, 0) != 0)
    setpriority(PRIO_PROCESS, gettid(), attributes.nice);
}

bool HasLowPriority() { return is_low; }

void GiveWay() {
  thread_local Clock::time_point awake_since;
  thread_local uint64_t calls_seen = 0;
  if (!is_low) return;
  const Clock::time_point now = Clock::now();
  if (now - awake_since < kShortestStretch) return;
  const Clock::duration worked = WorkSinceLastTime();
  const uint64_t ended = calls_ended.load(std::memory_order_relaxed);
  const uint64_t begun = calls_begun.load(std::memory_order_relaxed);
  const bool have_come = std::exchange(calls_seen, begun) != begun;
  if ((begun != ended || have_come) && hurried.load(std::memory_order_relaxed) == 0 &&
      IsContended(now)) {
    // Time that the thread has spent waiting counts as napping. Calls that have just come and gone
    // say that more may be waiting in the transport, for which the shortest nap frees the core.
    const Clock::duration owed = (kNapPerWork + 1) * worked - (now - awake_since);
    std::this_thread::sleep_for(std::clamp<Clock::duration>(
        begun != ended ? owed : Clock::duration(), kShortestNap, kLongestNap));
  }
  awake_since = Clock::now();
}

SingleCall::SingleCall() { calls_begun.fetch_add(1, std::memory_order_relaxed); }

SingleCall::~SingleCall() { calls_ended.fetch_add(1, std::memory_order_relaxed); }

NoNaps::NoNaps() { hurried.fetch_add(is_low ? 0 : 1, std::memory_order_relaxed); }

NoNaps::~NoNaps() { hurried.fetch_sub(is_low ? 0 : 1, std::memory_order_relaxed); }

}  // namespace linkrec
