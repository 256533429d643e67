// Measures how long a commit in PostgreSQL takes to change a list, through `linkrec sync`.

#include <thread>

#include "client/load/latencies.h"
#include "client/sync/postgres.h"
#include "tests/bench/bench_support.h"
#include "tests/bench/peers/scratch_server.h"
#include "tests/bench/peers/sections.h"
#include "tests/support/scratch_postgres.h"

namespace linkrec {
namespace {

constexpr int kTransactionsPerSecond = 1000;
constexpr double kTargetSeconds = 0.05;

// Of the application's transactions, seven in ten follow, two unfollow, and one edits a profile.
constexpr char kApplication[] = R"(
\set a random(0, :users - 1)
\set b random(0, :users - 1)
\set dice random(1, 10)
\if :dice <= 7
INSERT INTO follows VALUES (:a, :b) ON CONFLICT DO NOTHING;
\elif :dice <= 9
DELETE FROM follows
    WHERE follower_id = :a AND followee_id = (SELECT max(followee_id) FROM follows WHERE follower_id = :a);
\else
UPDATE users SET last_active_at = now(), is_private = random() < 0.05 WHERE id = :a;
\endif
)";

void Load(const ScratchPostgres& postgres, const std::string& file, uint64_t users) {
  postgres.Sql(ReadFile(LINKREC_SOURCE "/deploy/sync/plain.sql") +
               fmt::format("SET session_replication_role = replica;\n"
                           "INSERT INTO users (id, language) SELECT generate_series(0, {}), 'en';\n"
                           "\\copy follows (follower_id, followee_id) FROM '{}'\n"
                           "CREATE PUBLICATION linkrec FOR ALL TABLES; VACUUM ANALYZE; CHECKPOINT;",
                           users - 1, file));
}

// Has the user follow their first suggestion, and returns the time until their list lacks it.
double SecondsUntilListChanges(sync::Postgres& database, const Client& client, uint64_t user) {
  v1::RecommendRequest request;
  request.set_node(std::to_string(user));
  const auto list = [&] {
    const auto response = client.Recommend(request);
    Require(response.ok() && !response->suggestions().empty(), "a list has failed");
    return response->suggestions();
  };
  const std::string first = list()[0].candidate();
  const absl::Status committed = database.Run(
      fmt::format("INSERT INTO follows VALUES ({}, {}) ON CONFLICT DO NOTHING", user, first));
  Require(committed.ok(), committed.ToString());
  return Seconds([&] {
    while (std::ranges::count(list(), first, &v1::Suggestion::candidate) > 0)
      std::this_thread::sleep_for(std::chrono::microseconds(500));
  });
}

}  // namespace

void BenchFollowing(const BenchSettings& settings) {
  const uint64_t users = settings.links / 20;
  const std::string graph = fmt::format("generated-{}", settings.links);
  const TempFolder folder;
  const std::string file = folder.path() / "links.tsv";
  WriteGeneratedGraph(file, users);
  const ScratchPostgres postgres({"--wal_level=logical", "--shared_buffers=1GB"});
  Load(postgres, file, users);

  std::string config = ReadFile(LINKREC_SOURCE "/deploy/sync/plain.toml");
  config.replace(0, config.find("[links]"), fmt::format("database = '{}'\n", postgres.Superuser()));
  const ScratchServer server;
  const Process following(server.Linkrec({"sync", folder.Write("sync.toml", config)}));
  const double first_comparison = Seconds([&] {
    Require(!following.AwaitLog("following the database").empty(), "the sync has ended");
  });
  Comparison{graph, "first comparison with PostgreSQL, against an import", "s", first_comparison,
             ScratchServer().Run({"import", file})}
      .ForTheRecord();

  auto database = sync::Postgres::Connect(postgres.Superuser());
  Require(database.ok() && database->Run("SET default_transaction_read_only = off").ok(),
          "PostgreSQL does not answer");
  Process application(
      postgres.Command(
          "pgbench", {"-n", "-M", "prepared", "-f", "-", "-c", "8", "-D",
                      fmt::format("users={}", users), "-R", std::to_string(kTransactionsPerSecond),
                      "-T", std::to_string(static_cast<int>(std::ceil(6 * settings.seconds)))}),
      kApplication);
  Latencies delays;
  for (uint64_t user = 0; !application.EndedWith(); user = (user + 1) % users) {
    delays.Add(SecondsUntilListChanges(*database, server.callers().client(), user));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  const Outcome report = application.Wait();
  Require(report.status == 0, report.err);
  Comparison{graph, "transactions while following, against those asked for", "1/s",
             std::stod(report.out.substr(report.out.find("tps = ") + 6)), kTransactionsPerSecond}
      .ForTheRecord();
  Comparison{graph, "median from a commit to a changed list, against 50 ms", "ms",
             1000 * delays.Quantile(0.5), 1000 * kTargetSeconds}
      .AtMost(1);
  Comparison{graph, "p99 from a commit to a changed list, against the median", "ms",
             1000 * delays.Quantile(0.99), 1000 * delays.Quantile(0.5)}
      .ForTheRecord();
}

}  // namespace linkrec
