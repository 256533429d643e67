// Tests the sync while its three programs die, and while its slot is lost or left behind.

#include <atomic>
#include <csignal>
#include <thread>

#include "client/sync/postgres.h"
#include "core/base/ticker.h"
#include "fmt/format.h"
#include "tests/support/eventually.h"
#include "tests/sync/sync_fixture.h"

namespace linkrec {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Each call is one transaction of the application.
constexpr char kApplication[] = R"(
    INSERT INTO users (language) SELECT 'en' FROM generate_series(1, 200);
    CREATE FUNCTION someone() RETURNS bigint LANGUAGE sql
        AS 'SELECT id FROM users ORDER BY random() LIMIT 1';
    CREATE PROCEDURE act() LANGUAGE plpgsql AS $$
    DECLARE a bigint := someone(); b bigint := someone(); dice float8 := random();
    BEGIN
      IF dice < 0.5 THEN
        INSERT INTO follows
            SELECT a, b, CASE WHEN is_private THEN 'pending' ELSE 'accepted' END FROM users WHERE id = b
            ON CONFLICT DO NOTHING;
      ELSIF dice < 0.6 THEN
        DELETE FROM follows WHERE follower_id = a AND followee_id % 3 = b % 3;
      ELSIF dice < 0.65 THEN
        UPDATE follows SET state = 'accepted' WHERE followee_id = a;
      ELSIF dice < 0.75 THEN
        INSERT INTO blocks VALUES (a, b) ON CONFLICT DO NOTHING;
        DELETE FROM follows WHERE (follower_id, followee_id) IN ((a, b), (b, a));
      ELSIF dice < 0.8 THEN
        DELETE FROM blocks WHERE user_id = a;
        INSERT INTO mutes VALUES (a, b) ON CONFLICT DO NOTHING;
      ELSIF dice < 0.97 THEN
        UPDATE users SET is_private = random() < 0.3, suspended_at = CASE WHEN dice < 0.82 THEN now() END,
                         interests = ARRAY[b % 5, b % 7]::text[], last_active_at = now() WHERE id = a;
      ELSE
        DELETE FROM users WHERE id = a;
        INSERT INTO users (language) VALUES ('de');
      END IF;
    END $$;)";

class SyncFaultsTest : public SyncFixture {
 protected:
  SyncFaultsTest() {
    postgres_.Sql(Example("plain.sql") + kApplication);
    Configure(Example("plain.toml"));
  }

  // Returns a thread that keeps the application busy, and connects again whenever it must.
  std::jthread Application() {
    return std::jthread([this](const std::stop_token& stop) {
      while (Sleep(stop, std::chrono::milliseconds(20))) {
        absl::StatusOr<sync::Postgres> database = sync::Postgres::Connect(postgres_.Superuser());
        if (!database.ok() || !database->Run("SET default_transaction_read_only = off").ok())
          continue;
        while (Sleep(stop, std::chrono::milliseconds(2)) && database->Run("CALL act()").ok())
          ++commits_;
      }
    });
  }

  void AwaitCommits(uint64_t count) const {
    const uint64_t end = commits_ + count;
    ASSERT_TRUE(Eventually([&] { return commits_ >= end; }));
  }

  // Waits until the stream has written again.
  void AwaitProgress() const {
    const auto position = [&] {
      const std::string row = Tsv({"sources"});
      return row.substr(row.rfind('\t'));
    };
    const std::string before = position();
    ASSERT_TRUE(Eventually([&] { return position() != before; })) << sync_->Log();
  }

  void FollowAndStop() {
    Follow();
    sync_.reset();
    ASSERT_TRUE(Eventually([&] { return Slot("active") == "f\n"; }));
    postgres_.Sql("INSERT INTO follows VALUES (1, 2)");
  }

  std::string Slot(const std::string& sql) const {
    return postgres_.Sql(fmt::format("SELECT {} FROM pg_replication_slots", sql));
  }

  // Writes 48 MB of log about a table that is not mapped.
  void FillLog() const {
    for (int i = 0; i < 3; ++i)
      postgres_.Sql("CREATE TABLE other (); DROP TABLE other; SELECT pg_switch_wal()");
  }

  std::atomic<uint64_t> commits_ = 0;
};

TEST_F(SyncFaultsTest, NothingDiffersAfterEachProgramIsKilledInTurn) {
  size_t comparisons = 0;
  {
    const std::array applications = {Application(), Application()};
    AwaitCommits(300);
    Follow();
    for (int round = 0; round < 3; ++round) {
      AwaitCommits(200);
      comparisons += Comparisons();
      sync_.reset();
      AwaitCommits(100);
      StartSync();
      AwaitProgress();

      server_.reset();
      AwaitCommits(100);
      StartServer();
      AwaitProgress();

      postgres_.Stop(round % 2 == 0 ? SIGKILL : SIGQUIT);
      postgres_.Start();
      AwaitCommits(100);
      AwaitProgress();
    }
  }
  CatchUp();
  EXPECT_EQ(comparisons + Comparisons(), 1) << "a later comparison would hide a loss";
  const auto pairs = [&](const char* a, const char* b, const std::string& rows) {
    return Sorted(
        postgres_.Sql(fmt::format("SELECT {0} || ' ' || {1} FROM {2} AND {0} <> {1}", a, b, rows)));
  };
  EXPECT_EQ(Links(), pairs("follower_id", "followee_id", "follows WHERE state = 'accepted'"));
  EXPECT_EQ(Rules("requested"),
            pairs("follower_id", "followee_id", "follows WHERE state = 'pending'"));
  EXPECT_EQ(Rules("blocked"), pairs("user_id", "blocked_id", "blocks WHERE true"));
  EXPECT_EQ(Rules("hidden"), Sorted(postgres_.Sql(R"(
      SELECT id || ' private' FROM users WHERE is_private
      UNION SELECT id || ' suspended' FROM users WHERE suspended_at IS NOT NULL)")));
  EXPECT_THAT(Links(), Not(IsEmpty()));
  EXPECT_NE(postgres_.Sql("SELECT max(id) FROM users"), "200\n");
}

TEST_F(SyncFaultsTest, ADryRunFindsWhatHasDrifted) {
  FollowAndStop();
  postgres_.Sql("UPDATE users SET is_private = true WHERE id = 3; DELETE FROM users WHERE id = 4");
  const Outcome outcome = Sync({"--dry-run", "--format", "tsv"});
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("link\t1\t2"), HasSubstr("hidden\t3"), HasSubstr("\t4\t")));
  EXPECT_THAT(Links(), IsEmpty());
}

TEST_F(SyncFaultsTest, ASlotThatIsGoneLeadsToAComparison) {
  FollowAndStop();
  Slot("pg_drop_replication_slot(slot_name)");
  StartSync();
  EXPECT_THAT(sync_->Log(), HasSubstr("the slot is gone"));
  EXPECT_THAT(Links(), ElementsAre("1 2"));
}

TEST_F(SyncFaultsTest, SoDoesOneThatHasLostItsLog) {
  FollowAndStop();
  postgres_.Sql("ALTER SYSTEM SET max_slot_wal_keep_size = '1MB'; SELECT pg_reload_conf()");
  FillLog();
  postgres_.Sql("CHECKPOINT");
  ASSERT_EQ(Slot("wal_status"), "lost\n");
  StartSync();
  EXPECT_THAT(sync_->Log(), HasSubstr("has removed log that the slot needed"));
  EXPECT_THAT(Links(), ElementsAre("1 2"));
}

TEST_F(SyncFaultsTest, SoDoesAGraphThatIsRestoredFromACopy) {
  FollowAndStop();
  server_.reset();
  std::filesystem::copy(folder_.path() / "data", folder_.path() / "copy",
                        std::filesystem::copy_options::recursive);
  StartServer();
  StartSync();
  CatchUp();
  EXPECT_EQ(Comparisons(), 0);
  server_.reset();
  std::filesystem::remove_all(folder_.path() / "data");
  std::filesystem::rename(folder_.path() / "copy", folder_.path() / "data");
  StartServer();
  CatchUp();
  EXPECT_THAT(sync_->Log(), HasSubstr("the graph is older than the slot"));
  EXPECT_THAT(Links(), ElementsAre("1 2"));
}

TEST_F(SyncFaultsTest, AnIdleSyncHoldsBackNeitherTheLogNorAShutdown) {
  Follow();
  FillLog();
  const std::string end = postgres_.Sql("SELECT quote_literal(pg_current_wal_flush_lsn())");
  EXPECT_TRUE(Eventually([&] { return Slot("confirmed_flush_lsn >= " + end) == "t\n"; }));
  FillLog();
  postgres_.Stop(SIGINT);
  postgres_.Start();
  postgres_.Sql("INSERT INTO follows VALUES (1, 2)");
  CatchUp();
  EXPECT_EQ(Comparisons(), 1);
}

TEST_F(SyncFaultsTest, ASecondSyncWaitsAndTakesOver) {
  Follow();
  const Process second(SyncCommand());
  ASSERT_THAT(second.AwaitLog("the replication slot "), HasSubstr("is in use"));
  sync_.reset();
  postgres_.Sql("INSERT INTO follows VALUES (1, 2)");
  EXPECT_TRUE(Eventually([&] { return Links() == Words{"1 2"}; }));
  EXPECT_THAT(second.Log(), Not(HasSubstr("comparing")));
}

TEST_F(SyncFaultsTest, TheLagGrowsWhileTheSyncIsDown) {
  FollowAndStop();
  const std::string url = "http://" + server_->AwaitLog("metrics are on ");
  const auto lag = [&] {
    const std::string series =
        R"(linkrec_source_lag_seconds{graph="default",source="linkrec_default"} )";
    const std::string page = OutputOf({"curl", "--silent", "--noproxy", "*", url + "/metrics"});
    return std::stoi(page.substr(page.find(series) + series.size()));
  };
  EXPECT_TRUE(Eventually([&] { return lag() >= 3; }));
  StartSync();
  EXPECT_TRUE(Eventually([&] { return lag() < 3; }));
}

}  // namespace
}  // namespace linkrec
