#include "client/files/spool.h"

#include <random>
#include <thread>

#include "tests/support/eventually.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace linkrec {
namespace {

TEST(Spool, KeepsTheOrderThroughMemoryAndFile) {
  const TempFolder folder;
  Spool spool(100, folder.path());
  std::deque<std::string> twin;
  std::mt19937 random(1);
  for (int step = 0; step < 5000; ++step) {
    if (twin.empty() || random() % 2 == 0) {
      ASSERT_TRUE(spool.Push(twin.emplace_back(random() % 150, static_cast<char>(step))));
    } else {
      ASSERT_EQ(Must(spool.Pop()), twin.front());
      twin.pop_front();
    }
  }
  EXPECT_OK(spool.file_failure());
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  spool.Close();
  EXPECT_FALSE(spool.Push("late"));
  for (const std::string& item : twin) ASSERT_EQ(Must(spool.Pop()), item);
  EXPECT_EQ(Must(spool.Pop()), std::nullopt);
}

TEST(Spool, WithoutAFileTheWriterWaitsAndNothingIsLost) {
  const TempFolder folder;
  Spool spool(1, folder.path() / "missing");
  const std::jthread writer([&] {
    for (int i = 0; i < 100; ++i) spool.Push(std::to_string(i));
    EXPECT_FALSE(spool.Push("waits") && spool.Push("until closed"));
  });
  EXPECT_TRUE(Eventually([&] { return !spool.file_failure().ok(); }));
  EXPECT_THAT(spool.file_failure(), FailsSaying("missing: No such file"));
  for (int i = 0; i < 100; ++i) EXPECT_EQ(Must(spool.Pop()), std::to_string(i));
  spool.Close();
}

}  // namespace
}  // namespace linkrec
