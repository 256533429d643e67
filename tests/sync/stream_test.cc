// Tests what the stream makes of changed rows.

#include "fmt/format.h"
#include "tests/support/eventually.h"
#include "tests/sync/sync_fixture.h"

namespace linkrec {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class SyncStreamTest : public SyncFixture {
 protected:
  void FollowPlainTables() {
    postgres_.Sql(Example("plain.sql") + "INSERT INTO users (id) SELECT generate_series(1, 5);");
    Configure(Example("plain.toml"));
    Follow();
  }
};

TEST_F(SyncStreamTest, EachKindOfChangeArrives) {
  FollowPlainTables();
  postgres_.Sql(R"(
      INSERT INTO follows VALUES (1, 2, 'accepted', '2024-05-17 12:00+02'), (1, 3, 'pending', now()),
                                 (1, 4, 'pending', now()), (2, 3, 'accepted', now()),
                                 (2, 5, 'accepted', now());
      UPDATE follows SET state = 'accepted' WHERE followee_id = 4;
      DELETE FROM follows WHERE (follower_id, followee_id) = (2, 3);
      INSERT INTO blocks VALUES (3, 4), (5, 1);
      INSERT INTO mutes VALUES (4, 3);
      UPDATE users SET is_private = true, suspended_at = now() WHERE id = 3;
      UPDATE users SET suspended_at = NULL, language = 'de', interests = '{jazz,"a,b",NULL}',
                       last_active_at = '2024-05-17 00:00Z' WHERE id = 3;
      DELETE FROM users WHERE id = 5)");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("1 2", "1 4"));
  EXPECT_THAT(Tsv({"export"}), HasSubstr("1\t2\t1715940000\n"));
  EXPECT_THAT(Rules("requested"), ElementsAre("1 3"));
  EXPECT_THAT(Rules("unfollowed"), ElementsAre("2 3"));
  EXPECT_THAT(Rules("blocked"), ElementsAre("3 4"));
  EXPECT_THAT(Rules("muted"), ElementsAre("4 3"));
  EXPECT_THAT(Rules("hidden"), ElementsAre("3 private"));
  EXPECT_THAT(Attributes(), ElementsAre("3 interests a,b", "3 interests jazz", "3 language de",
                                        "3 last_active 1715904000"));
  EXPECT_EQ(Comparisons(), 1);
}

TEST_F(SyncStreamTest, ATransactionIsOneWrite) {
  FollowPlainTables();
  postgres_.Sql(R"(
      BEGIN; INSERT INTO follows VALUES (1, 2); ROLLBACK;
      BEGIN;
      INSERT INTO users (id) SELECT generate_series(6, 30005);
      INSERT INTO follows SELECT generate_series(6, 30005), 1;
      COMMIT)");
  size_t links = 0;
  ASSERT_TRUE(Eventually([&] { return (links = Links().size()) > 0; }));
  EXPECT_EQ(links, 30'000);
  EXPECT_EQ(Comparisons(), 1);
}

TEST_F(SyncStreamTest, ALargeValueThatIsNotSentAgainStays) {
  postgres_.Sql(R"(
      CREATE TABLE users (id int PRIMARY KEY, tags text[], shares boolean, visits int);
      ALTER TABLE users ALTER tags SET STORAGE EXTERNAL)");
  Configure(R"(
      [[attributes]]
      table = "users"
      id = "id"
      values = { tags = "tags" }
      [[attributes]]
      table = "users"
      id = "id"
      where = "shares"
      values = { shared = "tags" })");
  Follow();
  postgres_.Sql(R"(
      INSERT INTO users SELECT 1, array_agg(md5(i::text)), false FROM generate_series(1, 500) AS i;
      UPDATE users SET visits = 1)");
  CatchUp();
  EXPECT_EQ(Attributes().size(), 500);
  postgres_.Sql("UPDATE users SET shares = true; UPDATE users SET id = 2");
  CatchUp();
  EXPECT_THAT(Attributes(), AllOf(testing::SizeIs(1000), Each(testing::StartsWith("2 "))));
  EXPECT_EQ(Comparisons(), 1);
}

TEST_F(SyncStreamTest, ARowThatAGraphCannotHoldStopsNothing) {
  postgres_.Sql(R"(
      CREATE TABLE follows (a text, b text, made timestamptz, UNIQUE (a, b));
      CREATE TABLE users (id text PRIMARY KEY, site text, score float8);
      CREATE TABLE shunned (id text, site text, PRIMARY KEY (id, site)))");
  Configure(R"(
      links = { table = "follows", source = "a", target = "b", time = "made" }
      attributes = { table = "users", id = "id", values = { site = "site", score = "score" } }
      blocked_values = { table = "shunned", id = "id", attribute = "site", value = "site" })");
  Follow();
  postgres_.Sql(R"(
      INSERT INTO follows VALUES ('a', NULL, now()), ('a', 'a', now()), ('a', repeat('x', 300), now()),
          (E'\033[2J', 'b', now()), ('a', 'b', 'infinity'), ('é"\', 'b', '9000-01-01');
      INSERT INTO users VALUES ('a', E'two\nlines', 'NaN'), ('b', '', 0.1))");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("a b", HasSubstr("é")));
  EXPECT_THAT(Attributes(), ElementsAre("b score 0.1"));
  EXPECT_THAT(sync_->Log(),
              AllOf(HasSubstr("leaving out each row with a key that"), Not(HasSubstr("\033"))));

  postgres_.Sql("INSERT INTO shunned SELECT 'a', generate_series(1, 1005); DELETE FROM follows");
  EXPECT_TRUE(Eventually([&] { return Links().empty(); })) << sync_->Log();
  EXPECT_EQ(Rules("blocked-value").size(), 1000);
}

TEST_F(SyncStreamTest, ATruncationLeadsToAComparison) {
  FollowPlainTables();
  postgres_.Sql(R"(
      INSERT INTO blocks VALUES (1, 2), (2, 3);
      BEGIN; TRUNCATE blocks; INSERT INTO blocks VALUES (2, 3), (3, 4); COMMIT)");
  CatchUp();
  EXPECT_THAT(Rules("blocked"), ElementsAre("2 3", "3 4"));
  EXPECT_EQ(Comparisons(), 2);
}

TEST_F(SyncStreamTest, ADeletedAccountCanComeBackWithItsRows) {
  postgres_.Sql(R"(
      CREATE TABLE "User" (name text PRIMARY KEY, "isDeleted" boolean, city text);
      CREATE TABLE follows (a text, b text, PRIMARY KEY (a, b));
      INSERT INTO "User" VALUES ('a', false), ('b', NULL), ('c', true);
      INSERT INTO follows VALUES ('a', 'b'), ('a', 'c'))");
  Configure(R"(
      links = { table = "follows", source = "a", target = "b" }
      attributes = { table = "User", id = "name", values = { city = "city" } }
      accounts = { table = "User", id = "name", deleted = '"isDeleted"' })");
  Follow();
  EXPECT_THAT(Links(), ElementsAre("a b"));
  postgres_.Sql(R"(UPDATE "User" SET "isDeleted" = true WHERE name = 'b';
                   UPDATE "User" SET city = 'Lima' WHERE name = 'c')");
  CatchUp();
  EXPECT_THAT(Links(), IsEmpty());
  EXPECT_THAT(Attributes(), IsEmpty());
  EXPECT_EQ(Comparisons(), 1);

  postgres_.Sql(R"(UPDATE "User" SET "isDeleted" = false)");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("a b", "a c"));
  postgres_.Sql(R"(DELETE FROM "User" WHERE name = 'b'; INSERT INTO "User" VALUES ('b'))");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("a b", "a c"));
}

TEST_F(SyncStreamTest, ARowAboutAnAccountThatIsGoneDoesNotBringItBack) {
  postgres_.Sql(R"(
      CREATE TABLE users (id char(8) PRIMARY KEY, gone boolean);
      CREATE TABLE follows (a varchar, b varchar, PRIMARY KEY (a, b));
      INSERT INTO users VALUES ('a', false), ('b', false), ('c', true))");
  Configure(R"(links = { table = "follows", source = "a", target = "b" }
               accounts = { table = "users", id = "id", deleted = "gone" })");
  Follow();
  postgres_.Sql("INSERT INTO follows VALUES ('a', 'b'), ('b', 'c'), ('b', 'later')");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("a b"));
  EXPECT_EQ(Comparisons(), 1);
  postgres_.Sql("INSERT INTO users VALUES ('later')");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("a b", "b later"));
}

TEST_F(SyncStreamTest, KeysThatMeanTheSameAreOne) {
  postgres_.Sql(R"(
      CREATE EXTENSION citext;
      CREATE TABLE friends (a citext, b citext, PRIMARY KEY (a, b));
      INSERT INTO friends VALUES ('Ann', 'bob'), ('BOB', 'ann'))");
  Configure("links = { table = 'friends', source = 'a', target = 'b', undirected = true }");
  Follow();
  postgres_.Sql("DELETE FROM friends WHERE a = 'bob'; INSERT INTO friends VALUES ('ANN', 'Éva')");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("ann bob", "ann éva"));
}

TEST_F(SyncStreamTest, AChangeThatCannotBeReadIsPassedByAComparison) {
  postgres_.Sql(R"(
      CREATE TYPE mood AS ENUM ('sad');
      CREATE TABLE users (id int PRIMARY KEY, age text, score numeric, mood mood))");
  Configure(
      R"(attributes = { table = "users", id = "id", values = { age = "age::int", score = "score", mood = "mood" } })");
  Follow();
  postgres_.Sql("INSERT INTO users VALUES (1, '7', 1e400, 'sad')");
  CatchUp();
  EXPECT_EQ(Comparisons(), 1);
  postgres_.Sql("UPDATE users SET age = 'old'");
  EXPECT_THAT(AwaitFailure(), HasSubstr("[attributes]: age: PostgreSQL: invalid input syntax"));
  postgres_.Sql("UPDATE users SET age = '8'");
  StartSync();
  postgres_.Sql("ALTER TYPE mood RENAME VALUE 'sad' TO 'calm'");
  EXPECT_TRUE(Eventually([&] { return Attributes() == Words{"1 age 8", "1 mood calm"}; }));
}

TEST_F(SyncStreamTest, PartitionsCountAsTheirTable) {
  postgres_.Sql(R"(
      CREATE TABLE follows (a int, b int, PRIMARY KEY (a, b)) PARTITION BY RANGE (a);
      CREATE TABLE low PARTITION OF follows FOR VALUES FROM (0) TO (5);
      CREATE TABLE high PARTITION OF follows FOR VALUES FROM (5) TO (10))");
  Configure("links = { table = 'follows', source = 'a', target = 'b' }");
  Follow();
  postgres_.Sql("INSERT INTO follows VALUES (1, 2), (3, 4); UPDATE follows SET a = 7 WHERE a = 1");
  CatchUp();
  EXPECT_THAT(Links(), ElementsAre("3 4", "7 2"));
  EXPECT_EQ(Comparisons(), 1);
  postgres_.Sql("TRUNCATE low");
  EXPECT_TRUE(Eventually([&] { return Links() == Words{"7 2"}; })) << sync_->Log();
}

// The snapshot is the stream's naive twin. The tables have each kind of key and identity.
TEST_F(SyncStreamTest, EqualsASnapshotAfterRandomChanges) {
  const auto table = [](const char* name, const char* constraints) {
    return fmt::format("CREATE TABLE {} (id serial, a int, b int, state int, {});", name,
                       constraints);
  };
  postgres_.Sql(table("keyed", "PRIMARY KEY (a, b)") + table("repeated", "PRIMARY KEY (id)") +
                table("whole", "PRIMARY KEY (id), UNIQUE (a, b)") +
                table("single", "PRIMARY KEY (a)") +
                table("deferred", "UNIQUE (a, b) DEFERRABLE INITIALLY DEFERRED"));
  Configure(R"(
      links = { table = "keyed", source = "a", target = "b", where = "state > 0" }
      requests = { table = "keyed", source = "a", target = "b", where = "state = 0" }
      blocks = { table = "repeated", source = "a", target = "b", where = "state <> 1" }
      mutes = { table = "whole", source = "b", target = "a", where = "whole.state < 2 -- a comment" }
      hidden = [{ table = "single", id = "a", where = "state = 2 OR b = 1" },
                { table = "repeated", id = "b", where = "a = 0", reason = "banned" }]
      private_follows = { table = "deferred", id = "a", where = "b = 2" }
      attributes = [{ table = "single", id = "a", values = { n = "b * 0.5", t = "nullif(state, 0)::text" } },
                    { table = "repeated", id = "a", values = { many = "b::text", most = "state" } }])");
  Follow();
  postgres_.Sql(R"(
      CREATE FUNCTION below(n int) RETURNS int LANGUAGE sql AS 'SELECT floor(random() * n)::int';
      CREATE PROCEDURE churn() LANGUAGE plpgsql AS $$
      BEGIN
        FOR step IN 1..1500 LOOP
          BEGIN
            EXECUTE format((ARRAY[
                'INSERT INTO %I (a, b, state) VALUES (%s, %s, %s)',
                'INSERT INTO %I (a, b, state) VALUES (%s, %s, %s)',
                'DELETE FROM %I WHERE a = %s AND b <= %s',
                'UPDATE %I SET state = %4$s WHERE a = %2$s',
                'UPDATE %I SET b = %3$s WHERE a = %2$s AND state = %4$s',
                'UPDATE %I SET a = %3$s WHERE b = %2$s AND state = %4$s'])[1 + below(6)],
              (ARRAY['keyed', 'repeated', 'whole', 'single', 'deferred'])[1 + below(5)],
              below(12), below(12), below(3));
            SET CONSTRAINTS ALL IMMEDIATE;
          EXCEPTION WHEN unique_violation THEN NULL;
          END;
          IF below(3) = 0 THEN COMMIT; END IF;
        END LOOP;
      END $$)");
  for (int round = 0; round < 3; ++round) {
    postgres_.Sql(fmt::format("SELECT setseed(0.{}); CALL churn()", round));
    CatchUp();
  }
  EXPECT_EQ(Links(),
            Sorted(postgres_.Sql("SELECT a || ' ' || b FROM keyed WHERE state > 0 AND a <> b")));
  EXPECT_THAT(Rules("blocked"), Not(IsEmpty()));
  EXPECT_EQ(Comparisons(), 1);
}

}  // namespace
}  // namespace linkrec
