#include "client/load/load.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "gtest/gtest.h"

namespace linkrec {
namespace {

TEST(Latencies, QuantilesAgreeWithSorting) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> seconds(-7, 1.5);
  std::vector<double> times(5000);
  std::array<Latencies, 2> halves;
  for (double& time : times) halves[random() % 2].Add(time = seconds(random));
  halves[0].Add(halves[1]);
  std::ranges::sort(times);
  for (const double share : {0.5, 0.9, 0.99, 1.0}) {
    EXPECT_NEAR(halves[0].Quantile(share) / times[std::ceil(share * times.size()) - 1], 1, 0.0051);
  }
  EXPECT_EQ(Latencies().Quantile(0.5), 0);
}

TEST(RunLoad, AccountsForEveryCallThatWasDue) {
  const LoadResult result =
      RunLoad({.clients = 3, .seconds = 0.25, .rate = 400}, [](size_t, uint64_t number) {
        return number == 0 ? absl::AbortedError("the first") : absl::OkStatus();
      });
  EXPECT_EQ(result.succeeded + result.failed + result.unsent, 100);
  EXPECT_EQ(result.latencies.count(), 100);
  EXPECT_EQ(result.failed, 1);
  EXPECT_EQ(result.first_failure.message(), "the first");
}

TEST(RunLoad, CallsThatAStallLeftUnsentCountInTheLatencies) {
  const LoadResult result = RunLoad({.seconds = 0.1, .rate = 100}, [](size_t, uint64_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1200));
    return absl::OkStatus();
  });
  EXPECT_GE(result.unsent, 9);
  EXPECT_EQ(result.latencies.count(), 10);
}

}  // namespace
}  // namespace linkrec
