// Tests what the sync needs of a database, and what it says when that is missing or changes.

#include <csignal>

#include "tests/support/eventually.h"
#include "tests/sync/sync_fixture.h"

namespace linkrec {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr char kLinks[] = "[links]\ntable = 'follows'\nsource = 'a'\ntarget = 'b'\n";
constexpr char kFollows[] =
    "CREATE TABLE follows (id serial PRIMARY KEY, a int, b int, UNIQUE (a, b));"
    "INSERT INTO follows (a, b) VALUES (1, 2), (2, 3);";

class SyncSetupTest : public SyncFixture {
 protected:
  explicit SyncSetupTest(const Words& flags = {"--wal_level=logical"}) : SyncFixture(flags) {
    postgres_.Sql(kFollows);
    Configure(kLinks);
  }

  std::string Slots() const { return postgres_.Sql("SELECT slot_name FROM pg_replication_slots"); }
};

TEST_F(SyncSetupTest, PrintsTheMissingSqlAndMakesOnlyItsSlot) {
  const Outcome refused = Sync({});
  EXPECT_EQ(refused.status, 1);
  EXPECT_EQ(refused.out,
            "ALTER ROLE reader REPLICATION;\n"
            "GRANT SELECT ON public.follows TO reader;\n"
            "ALTER TABLE public.follows REPLICA IDENTITY FULL;\n"
            "CREATE PUBLICATION \"linkrec\" FOR TABLE public.follows;\n");
  EXPECT_EQ(Slots(), "");
  postgres_.Sql(refused.out);
  const std::string last_write = "SELECT txid_snapshot_xmax(txid_current_snapshot())";
  const std::string before = postgres_.Sql(last_write);
  StartSync();
  EXPECT_THAT(Links(), ElementsAre("1 2", "2 3"));
  EXPECT_EQ(Slots(), "linkrec_default\n");
  EXPECT_EQ(postgres_.Sql(last_write), before);
  EXPECT_THAT(sync_->Log(), HasSubstr("max_slot_wal_keep_size"));

  sync_->Signal(SIGTERM);
  EXPECT_EQ(sync_->Wait().status, 0);
  EXPECT_EQ(Sync({"--drop"}).status, 0);
  EXPECT_EQ(Slots(), "");
  EXPECT_EQ(Tsv({"sources"}), "");
  EXPECT_THAT(Links(), ElementsAre("1 2", "2 3"));
}

TEST_F(SyncSetupTest, MendsAPublicationThatLeavesSomethingOut) {
  postgres_.Sql(
      "CREATE PUBLICATION linkrec FOR TABLE follows WHERE (id > 9) WITH (publish = 'insert')");
  Follow();
  postgres_.Sql("DELETE FROM follows WHERE a = 1; INSERT INTO follows (a, b) VALUES (5, 6)");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("2 3", "5 6"));
}

TEST_F(SyncSetupTest, PrintsNoSqlThatWouldMakeUpdatesFail) {
  postgres_.Sql("CREATE PUBLICATION other FOR TABLE follows (id, a)");
  const Outcome refused = Sync({});
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr("the publication other may leave out columns"));
}

TEST_F(SyncSetupTest, NamesWhatDoesNotFit) {
  postgres_.Sql(R"(
      CREATE VIEW seen AS SELECT * FROM follows;
      ALTER TABLE follows ADD twice int GENERATED ALWAYS AS (2 * a) STORED;
      CREATE FUNCTION is_odd(follows) RETURNS boolean LANGUAGE sql AS 'SELECT $1.id % 2 = 1';
      CREATE TABLE guarded (a int, b int);
      ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
      GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader)");
  const std::string links = kLinks;
  const auto from = [](const std::string& table) {
    return "[links]\nsource = 'a'\ntarget = 'b'\ntable = '" + table + "'";
  };
  for (const auto& [config, message] : std::vector<std::pair<std::string, std::string>>{
           {from("nowhere"), "[links]: the database has no table \"nowhere\""},
           {from("seen"), "public.seen is no table"},
           {from("guarded"), "row-level security"},
           {"[hidden]\ntable = 'follows'\nid = 'c'", "has no column \"c\"; it has id, a, b, twice"},
           {links + "where = 'c > 1'", "column \"c\" does not exist"},
           {links + "where = 'twice > 1'", "is generated"},
           {links + "where = 'to_timestamp(a) < now()'", "with `now`"},
           {links + "where = 'age(to_timestamp(a)) > make_interval(1)'", "with `age`"},
           {links + "where = 'is_odd(follows)'", "must name single columns"},
           {links + "time = 'a::text'", "`time` has the type text"},
       }) {
    Configure(config);
    EXPECT_THAT(Sync({}).err, HasSubstr(message));
  }
}

TEST_F(SyncSetupTest, NeverPrintsThePassword) {
  postgres_.Sql("ALTER USER reader PASSWORD 'another'");
  const Outcome refused = Sync({"--dry-run"});
  EXPECT_THAT(refused.err, HasSubstr("password authentication failed"));
  EXPECT_THAT(refused.out + refused.err, Not(HasSubstr(kPassword)));
}

TEST_F(SyncSetupTest, StopsBeforeItEmptiesAGraph) {
  Tsv({"add", "old", "link"});
  postgres_.Sql(Sync({}).out);
  EXPECT_THAT(Sync({}).err, HasSubstr("would remove 1 of the graph's 1 links"));
  EXPECT_THAT(Links(), ElementsAre("old link"));
  EXPECT_EQ(Slots(), "");
  EXPECT_THAT(Sync({"--force"}).err, HasSubstr("--force needs --once"));
  EXPECT_EQ(Sync({"--once", "--force"}).status, 0);
  StartSync();
  EXPECT_THAT(Links(), ElementsAre("1 2", "2 3"));
}

TEST_F(SyncSetupTest, AChangedSchemaStopsIt) {
  Follow();
  postgres_.Sql("ALTER TABLE follows ADD note text; INSERT INTO follows (a, b) VALUES (3, 4)");
  CatchUp();

  postgres_.Sql("ALTER TABLE follows RENAME b TO c; INSERT INTO follows (a, c) VALUES (4, 5)");
  EXPECT_THAT(AwaitFailure(),
              AllOf(HasSubstr("the schema has changed"), HasSubstr("no column \"b\"")));
  postgres_.Sql("ALTER TABLE follows RENAME c TO b");
  StartSync();
  CatchUp();

  postgres_.Sql("ALTER TABLE follows ALTER b TYPE bigint USING b + 100");
  EXPECT_THAT(AwaitFailure(), HasSubstr("was integer, and is now bigint"));
  StartSync();
  EXPECT_THAT(Links(), ElementsAre("1 102", "2 103", "3 104", "4 105"));

  postgres_.Sql("ALTER TABLE follows REPLICA IDENTITY DEFAULT; DELETE FROM follows WHERE a = 1");
  EXPECT_THAT(AwaitFailure(), HasSubstr("the schema has changed"));
  Follow();
  CatchUp();

  postgres_.Sql("ALTER PUBLICATION linkrec DROP TABLE follows; DELETE FROM follows WHERE a = 2");
  EXPECT_THAT(AwaitFailure(), HasSubstr("the schema has changed"));
  Follow();
  EXPECT_THAT(Links(), ElementsAre("3 104", "4 105"));
}

TEST_F(SyncSetupTest, TheConfigForMastodonFitsItsTables) {
  postgres_.Sql(R"(
      DROP TABLE follows;
      CREATE TABLE accounts (id bigint PRIMARY KEY, domain varchar, discoverable boolean DEFAULT true,
          suspended_at timestamp, silenced_at timestamp, memorial boolean DEFAULT false,
          moved_to_account_id bigint, hide_collections boolean);
      CREATE TABLE follows (id bigserial PRIMARY KEY, account_id bigint, target_account_id bigint,
          created_at timestamp DEFAULT now(), UNIQUE (account_id, target_account_id));
      CREATE TABLE follow_requests (LIKE follows INCLUDING ALL);
      CREATE TABLE blocks (LIKE follows INCLUDING ALL);
      CREATE TABLE mutes (LIKE follows INCLUDING ALL);
      CREATE TABLE users (id bigserial PRIMARY KEY, account_id bigint, locale varchar);
      CREATE INDEX ON users (account_id);
      CREATE TABLE account_stats (id bigserial PRIMARY KEY, account_id bigint UNIQUE,
          last_status_at timestamp);
      CREATE TABLE account_domain_blocks (id bigserial PRIMARY KEY, account_id bigint, domain varchar,
          UNIQUE (account_id, domain));
      INSERT INTO accounts (id, domain) SELECT i, i || '.example' FROM generate_series(1, 8) AS i;
      INSERT INTO follows (account_id, target_account_id)
          SELECT 1, 2 UNION SELECT 2, generate_series(3, 8))");
  Configure(Example("mastodon.toml"));
  Follow();
  postgres_.Sql(R"(
      UPDATE accounts SET discoverable = NULL WHERE id = 3;
      UPDATE accounts SET silenced_at = now() WHERE id = 4;
      INSERT INTO account_domain_blocks (account_id, domain) VALUES (1, '5.example');
      INSERT INTO follow_requests (account_id, target_account_id) VALUES (1, 6);
      INSERT INTO blocks (account_id, target_account_id) VALUES (7, 1);
      INSERT INTO users (account_id, locale) VALUES (8, 'de');
      INSERT INTO account_stats (account_id, last_status_at) VALUES (8, '2024-05-17 10:00'))");
  CatchUp();
  EXPECT_THAT(Sorted(Tsv({"recommend", "1"})), ElementsAre(testing::StartsWith("1\t1\t8\t")));
  EXPECT_THAT(Attributes(), testing::Contains("8 language de"));
}

class SyncScheduleTest : public SyncSetupTest {
 protected:
  SyncScheduleTest() : SyncSetupTest({"--wal_level=replica"}) {}
};

TEST_F(SyncScheduleTest, ComparesViewsWithoutReplication) {
  const Outcome refused = Sync({});
  EXPECT_THAT(refused.out, HasSubstr("ALTER SYSTEM SET wal_level = logical;"));
  EXPECT_THAT(refused.err, HasSubstr("compare_every"));

  postgres_.Sql(
      "CREATE VIEW mutual AS SELECT a, b FROM follows UNION ALL SELECT b, a FROM follows");
  Configure(
      "compare_every = 1\n[links]\ntable = 'mutual'\nsource = 'a'\ntarget = 'b'\nundirected = "
      "true");
  const std::string missing = Sync({}).out;
  EXPECT_EQ(missing, "GRANT SELECT ON public.mutual TO reader;\n");
  postgres_.Sql(missing);
  sync_.emplace(SyncCommand());
  ASSERT_THAT(sync_->AwaitLog("links: "), HasSubstr("added 2"));
  postgres_.Sql("DELETE FROM follows WHERE a = 1");
  EXPECT_TRUE(Eventually([&] { return Links().size() == 1; }));
  EXPECT_THAT(Rules("unfollowed"), Not(IsEmpty()));
  EXPECT_THAT(Tsv({"sources"}), testing::StartsWith("linkrec_default\t"));
  EXPECT_EQ(Slots(), "");
}

}  // namespace
}  // namespace linkrec
