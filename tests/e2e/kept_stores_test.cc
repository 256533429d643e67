// Opens the stores and backups that each format's version has written.

#include <algorithm>
#include <csignal>
#include <thread>

#include "gmock/gmock.h"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

namespace fs = std::filesystem;

class KeptStoresTest : public ProgramsTest {
 protected:
  static fs::path Kept(const std::string& name) {
    return fs::path(LINKREC_SOURCE "/tests/e2e/stores") / name;
  }

  void RemoveStore() {
    if (server_) Stop(SIGKILL);
    fs::remove_all(data_);
  }

  void ExpectContentsOf(const std::string& name) {
    Start();
    EXPECT_EQ(Process({"env", "LINKREC_SERVER=" + address_, "LINKREC=" + PathOf("linkrec"),
                       Kept("contents.sh")})
                  .Wait()
                  .out,
              ReadFile(Kept(name) / "contents.txt"))
        << name;
  }
};

TEST_F(KeptStoresTest, TheStoreOfEveryFormatOpensWhole) {
  for (const char* name : {"format-1", "format-2"}) {
    RemoveStore();
    fs::copy(Kept(name) / "data", data_, fs::copy_options::recursive);
    const auto before = ReadFiles(data_);
    EXPECT_EQ(Process({"linkrecd", "check", "--data", data_}).Wait().status, 0);
    EXPECT_TRUE(ReadFiles(data_) == before);
    ExpectContentsOf(name);
  }
}

TEST_F(KeptStoresTest, AnUpgradedGraphTakesASnapshotThatIsNewerThanItsFirstRefusal) {
  RemoveStore();
  fs::copy(Kept("format-1") / "data", data_, fs::copy_options::recursive);
  Start();
  const std::string links = Tsv({"export"});
  const auto sync_as_of = [&](std::time_t time) {
    return Linkrec({"import", "-", "--sync", "--as-of", std::to_string(time)}, links);
  };
  EXPECT_THAT(sync_as_of(std::time(nullptr) - 60).err, testing::HasSubstr("read the data anew"));
  const std::time_t later = std::time(nullptr) + 1;
  std::this_thread::sleep_for(std::chrono::seconds(2));
  EXPECT_EQ(sync_as_of(later).status, 0);
}

TEST_F(KeptStoresTest, AMigrationThatIsKilledAgainAndAgainEndsWhole) {
  RemoveStore();
  fs::copy(Kept("format-1") / "data", data_, fs::copy_options::recursive);
  for (int delay = 0; delay < 120; delay += 4) {
    // The process is killed when the object goes.
    const Process server(
        {"linkrecd", "--data", data_, "--listen", "127.0.0.1:0", "--no-auto-train"});
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
  }
  ExpectContentsOf("format-1");
}

TEST_F(KeptStoresTest, TheBackupOfEveryFormatRestoresWholeAndLaterOnesCanJoinIt) {
  const std::string backups = folder_.path() / "backups";
  for (const char* name : {"format-1-backup", "format-2-backup"}) {
    RemoveStore();
    fs::remove_all(backups);
    ASSERT_EQ(
        Process({"tar", "-xzf", Kept(name) / "backups.tar.gz", "-C", folder_.path()}).Wait().status,
        0);
    const Outcome restored =
        Process({"linkrecd", "restore", "--data", data_, "--backup-dir", backups}).Wait();
    ASSERT_EQ(restored.status, 0) << restored.err;
    ExpectContentsOf(name);

    Stop(SIGTERM);
    Start({"--no-auto-train", "--backup-dir", backups});
    Tsv({"backup"});
    EXPECT_EQ(std::ranges::count(Tsv({"backup", "list"}), '\n'), 3);
  }
}

}  // namespace
}  // namespace linkrec
