#include "client/sync/config.h"

#include "absl/strings/str_replace.h"
#include "client/sync/postgres.h"
#include "client/sync/schema.h"
#include "tests/support/status.h"
#include "tests/sync/sync_fixture.h"

namespace linkrec::sync {
namespace {

constexpr char kLinks[] = "[links]\ntable = 'f'\nsource = 'a'\ntarget = 'b'\n";

absl::StatusOr<Config> Parse(const std::string& text) {
  return ParseConfig(text, "s.toml", "My-Graph");
}

TEST(SyncConfig, HasDefaults) {
  const Config config = Must(Parse(kLinks));
  EXPECT_EQ(config.name, "linkrec_my_graph");
  EXPECT_EQ(config.publication, "linkrec");
  EXPECT_TRUE(config.streams());
  EXPECT_THAT(config.mappings.at(0).key, testing::ElementsAre("a", "b"));
}

TEST(SyncConfig, IsTheSameWithTheLineEndsOfWindows) {
  const std::string text = absl::StrReplaceAll(Example("plain.toml"), {{"\n", "\r\n"}});
  const Config config = Must(Parse("\xef\xbb\xbf" + text));
  ASSERT_EQ(config.mappings.size(), 10);
  EXPECT_EQ(config.mappings[3].condition, "state = 'accepted'");
}

TEST(SyncConfig, NamesEachFault) {
  const std::string links = kLinks;
  const std::string hidden = "[[hidden]]\ntable = 'u'\nid = 'id'\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "maps no table"},
           {"[links\n", "s.toml, line 1: this is not TOML"},
           {"\xff\xfe[", "UTF-8"},
           {links + "were = 'x'",
            "line 5: [links] has no setting \"were\"; it takes table, source"},
           {"[link]\n", "the file has no setting \"link\""},
           {"[links]\ntable = 'f'\nsource = 'a'", "`target` of [links] is missing"},
           {links + "where = true", "`where` of [links] must be a text in quotes"},
           {"links = 1", "must be a section"},
           {"compare_every = '5m'\n" + links, "must be a number of seconds"},
           {"name = 'A'\n" + links, "`name` of the file must be"},
           {hidden + hidden, "[hidden] is given twice"},
           {"[attributes]\ntable = 'u'\nid = 'id'", "`values` of [attributes] must give"},
           {"[attributes]\ntable = 'u'\nid = 'id'\nvalues = { 'a=' = 'b' }", "has the name"},
       })
    EXPECT_THAT(Parse(text), FailsSaying(message)) << text;
}

TEST(SyncConfig, RefusesAPasswordWithoutRepeatingIt) {
  for (const char* text :
       {"host=db password=hush", "postgres://u:hush@db/app", "postgres://u:hush/1@db",
        "postgres://db/app?password=hush", "host=db password hush"}) {
    const absl::Status status = CheckConnectionString(text);
    EXPECT_THAT(status, FailsSaying("`database`"));
    EXPECT_THAT(status, testing::Not(FailsSaying("hush")));
  }
  for (const char* text : {"", "app", "host=db user=u", "postgres://u@db:5433/app"})
    EXPECT_OK(CheckConnectionString(text));
}

TEST(SyncConfig, FindsTheColumnsOfSql) {
  const std::string sql = R"(/* user's */ State = 'x' AND "isNew" OR größe>1)";
  for (const char* column : {"state", "isNew", "größe"})
    EXPECT_TRUE(MayName(sql, column)) << column;
  for (const char* column : {"stat", "State", "new"}) EXPECT_FALSE(MayName(sql, column)) << column;
}

}  // namespace
}  // namespace linkrec::sync
