#include "core/base/background_pool.h"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <future>
#include <set>

#include "core/base/priority.h"
#include "gmock/gmock.h"
#include "tests/support/eventually.h"

namespace linkrec {
namespace {

bool Never() { return false; }

TEST(BackgroundPool, ManyCallersShareItsFewThreadsOfLowPriority) {
  BackgroundPool pool(2);
  Mutex mutex;
  std::set<pid_t> threads;
  std::array<std::vector<int>, 8> counts;
  {
    // The work goes on while a single call is being answered.
    const SingleCall busy;
    std::vector<std::jthread> callers;
    callers.reserve(counts.size());
    for (std::vector<int>& own : counts) {
      own.resize(300 * callers.size());
      const auto work = [&](size_t i) {
        ++own[i];
        const MutexLock lock(mutex);
        threads.insert(gettid());
      };
      callers.emplace_back([&, work] { EXPECT_TRUE(pool.ForEach(own.size(), work, Never)); });
    }
  }
  for (const std::vector<int>& own : counts) EXPECT_THAT(own, testing::Each(1));
  EXPECT_LE(threads.size(), 2);
  for (const pid_t thread : threads) EXPECT_GE(getpriority(PRIO_PROCESS, thread), 15);
  EXPECT_FALSE(HasLowPriority());
}

TEST(BackgroundPool, AShortJobPassesALongOneWhichCanBeAbandoned) {
  BackgroundPool pool(1);
  std::atomic<bool> has_begun = false;
  std::atomic<bool> is_abandoned = false;
  auto endless = std::async(std::launch::async, [&] {
    return pool.ForEach(
        size_t{1} << 60, [&](size_t) { has_begun = true; }, [&] { return is_abandoned.load(); });
  });
  ASSERT_TRUE(Eventually([&] { return has_begun.load(); }));
  EXPECT_TRUE(pool.ForEach(
      100, [](size_t) {}, Never));
  is_abandoned = true;
  EXPECT_FALSE(endless.get());
}

TEST(BackgroundPool, AnExceptionReachesItsCallerAlone) {
  BackgroundPool pool(2);
  const auto failing = [](size_t i) {
    if (i == 50) throw std::bad_alloc();
  };
  EXPECT_THROW(pool.ForEach(1000, failing, Never), std::bad_alloc);
  EXPECT_TRUE(pool.ForEach(50, failing, Never));
}

}  // namespace
}  // namespace linkrec
