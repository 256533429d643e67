#include <set>

#include "absl/strings/str_split.h"
#include "fmt/format.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Each of these could be mistaken for something else in some format.
constexpr std::array kAwkwardTexts = {"-",      "NULL",   " a  b ",     "\"q\"",
                                      "#x",     "=1+1",   "[1,2]",      "12.0",
                                      "a\\\\b", "孙悟空", "2024-05-17", "a\u2028b"};

class AttributeCommandsTest : public ProgramsTest {
 protected:
  // The account "me" follows f, who follows a to d.
  void ImportAccounts() {
    Tsv({"import", "-"}, "source,target\nme,f\nf,a\nf,b\nf,c\nf,d\n");
    Tsv({"attributes", "import", "-", "--number", "age", "--time", "seen"},
        "id,lang,age,seen\nme,de,,\nf,de,,\na,de,17,2020-01-01\nb,en,18,2021-01-01\nc,\"x,y\",40,"
        "\n");
  }

  nlohmann::json Json(Words words) const {
    words.insert(words.begin(), {"--format", "json"});
    const Outcome outcome = Linkrec(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  // Returns the candidates' ids, sorted and joined.
  std::string Offered(const Words& words) const {
    std::set<std::string> ids;
    for (const auto& row : Json(words)) ids.insert(row["candidate"].get<std::string>());
    return fmt::format("{}", fmt::join(ids, ""));
  }

  std::multiset<std::string> Lines(const Words& words) const {
    return absl::StrSplit(Tsv(words), '\n', absl::SkipEmpty());
  }

  void ExpectFailure(const Words& words, const std::string& cause,
                     const std::string& input = "") const {
    const Outcome outcome = Linkrec(words, input);
    EXPECT_EQ(outcome.status, 1) << cause;
    EXPECT_EQ(outcome.out, "") << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
};

TEST_F(AttributeCommandsTest, SetsShowsUnsetsAndDrops) {
  EXPECT_THAT(Linkrec({"attributes", "set", "list", "tag=b", "tag=a=1"}).err,
              AllOf(HasSubstr("created the graph"), HasSubstr("text attribute \"tag\"")));
  Tsv({"attributes", "define", "seen", "--kind", "time"});
  Tsv({"attributes", "define", "score", "--kind", "number"});
  Tsv({"attributes", "define", "tag", "--public", "--filter-only"});
  EXPECT_EQ(Linkrec({"attributes", "set", "list", "seen=1970-01-02", "score=0.123456789012"}).err,
            "");
  EXPECT_EQ(Json({"node", "list"})["attributes"],
            R"({"score": 0.123456789012, "seen": 86400, "tag": ["a=1", "b"]})"_json);
  EXPECT_THAT(Linkrec({"node", "list"}).out,
              AllOf(HasSubstr("seen: 1970-01-02T00:00:00Z\n"), HasSubstr("tag: a=1, b\n")));
  EXPECT_THAT(Tsv({"node", "list"}), HasSubstr("\tpopularity\trevision\tattributes\nlist\t0\t0\t"));
  EXPECT_EQ(Tsv({"attributes"}),
            "name\tkind\tnodes\tdistinct_texts\tfilter_only\tpublic\tlearned\n"
            "score\tnumber\t1\t\ttrue\tfalse\tfalse\nseen\ttime\t1\t\ttrue\tfalse\tfalse\n"
            "tag\ttext\t1\t2\ttrue\ttrue\tfalse\n");

  ExpectFailure({"attributes", "set", "list", "score=high"}, "\"high\" is not a number");
  ExpectFailure({"attributes", "set", "list", "score=1", "score=2"}, "only one number");
  ExpectFailure({"attributes", "set", "list", "tag="}, "attributes unset");
  ExpectFailure({"attributes", "set", "list", "tag"}, "NAME=VALUE");
  ExpectFailure({"attributes", "set", "list", "tag=\xff"}, "not UTF-8");
  ExpectFailure({"attributes", "define", "tag", "--public", "--private"}, "exclude each other");
  EXPECT_THAT(Linkrec({"attributes", "unset", "list", "seen", "tga"}).err, HasSubstr("\"tga\""));
  Tsv({"attributes", "drop", "score"});
  Tsv({"attributes", "set", "list", "tag=c"});
  EXPECT_EQ(Json({"node", "list"})["attributes"], R"({"tag": ["c"]})"_json);
}

TEST_F(AttributeCommandsTest, AnImportIsCheckedWholeAndSentWithinTheLimitsOfAWrite) {
  // These rows need more than one write for their nodes, for their values and for their bytes.
  std::string file = "node\tattribute\tvalue\nn0\ttag\tfirst\n";
  for (int i = 0; i < 10'001; ++i) file += fmt::format("n{}\tlang\tde\n", i);
  for (int i = 0; i < 110'000; ++i) file += fmt::format("m{}\ttag\t{}\n", i / 1000, i % 1000);
  for (int i = 0; i < 40'000; ++i) file += fmt::format("b{}\ttag\t{:0256}\n", i / 200, i % 200);
  file += "n0\ttag\tlast\n";
  ExpectFailure({"attributes", "import", "-"}, "line 160005", file + "oops\n");
  EXPECT_EQ(Json({"graphs"}).size(), 0);
  EXPECT_THAT(Tsv({"attributes", "import", "-"}, file), HasSubstr("\n10311\t10312\t0\t0\t"));
  EXPECT_EQ(Json({"node", "n0"})["attributes"]["tag"], R"(["first", "last"])"_json);
  Tsv({"attributes", "import", "-"}, "id,tag\nn0,\n");
  EXPECT_EQ(Json({"node", "n0"})["attributes"], R"({"lang": ["de"]})"_json);
}

TEST_F(AttributeCommandsTest, AnExportLoadsBackExactlyInEveryFormat) {
  ImportAccounts();
  Tsv({"attributes", "set", "d", "age=0.1234567890123456", "seen=1970-01-01T12:37:09Z"});
  for (const std::string text : kAwkwardTexts)
    Tsv({"attributes", "set", "--", text, "note=" + text, "day=2024-05-17"});
  for (const std::string format : {"tsv", "json", "table"}) {
    const std::string path = folder_.path() / format;
    EXPECT_EQ(Linkrec({"--format", format, "attributes", "export", path}).out, "");
    Tsv({"--graph", format, "attributes", "import", path});
    EXPECT_EQ(Lines({"--graph", format, "attributes", "export"}), Lines({"attributes", "export"}));
    EXPECT_EQ(Tsv({"--graph", format, "attributes"}), Tsv({"attributes"}));
  }
  const std::string kept = folder_.Write("kept", "old");
  ExpectFailure({"--graph", "none", "attributes", "export", kept}, "no graph");
  EXPECT_EQ(ReadFile(kept), "old");
}

TEST_F(AttributeCommandsTest, FiltersLists) {
  ImportAccounts();
  const auto offered = [&](Words flags) {
    flags.insert(flags.begin(), {"recommend", "me"});
    return Offered(flags);
  };
  EXPECT_EQ(offered({"--where", "lang=en", "--where", "lang=x,y"}), "bc");
  EXPECT_EQ(offered({"--where", "lang!=en", "--where", "lang!=de"}), "cd");
  EXPECT_EQ(offered({"--where", "age>=18", "--where", "age<40"}), "b");
  EXPECT_EQ(offered({"--where", "age>17", "--where", "age<=40", "--page", "first"}), "bc");
  EXPECT_EQ(offered({"--where", "age=17", "--seed", "c"}), "a");
  EXPECT_EQ(offered({"--where", "seen>2020-06-01"}), "b");
  EXPECT_EQ(offered({"--same", "lang"}), "a");
  Tsv({"attributes", "set", "d", "seen=now"});
  EXPECT_EQ(offered({"--within", "seen=2h"}), "d");
  EXPECT_EQ(Offered({"similar", "a", "--where", "lang=en"}), "b");
  EXPECT_EQ(Offered({"recommend", "new", "--attribute", "lang=en", "--same", "lang"}), "b");

  ExpectFailure({"recommend", "me", "--where", "lnag=en"}, R"("lnag"; it has "age", "lang")");
  ExpectFailure({"recommend", "me", "--attribute", "lnag=en"}, "no attribute \"lnag\"");
  ExpectFailure({"similar", "a", "--same", "lnag"}, "no attribute \"lnag\"");
  ExpectFailure({"recommend", "me", "--where", "lang>1"}, "holds text");
  ExpectFailure({"recommend", "me", "--where", "age"}, "is not NAME=VALUE");
  ExpectFailure({"recommend", "me", "--within", "seen=90"}, "such as 90d");
  ExpectFailure({"recommend", "me", "a", "--attribute", "lang=en"}, "one node");
}

TEST_F(AttributeCommandsTest, NamesASharedValueOnlyIfItIsPublic) {
  ImportAccounts();
  EXPECT_THAT(Linkrec({"recommend", "me"}).out, Not(HasSubstr("lang")));
  Tsv({"attributes", "define", "lang", "--public"});
  EXPECT_THAT(Linkrec({"recommend", "me"}).out, HasSubstr("followed by f; same lang: de\n"));
  EXPECT_THAT(Tsv({"recommend", "me", "--same", "lang"}),
              AllOf(HasSubstr("\tcut\tshared_attribute_1\tshared_value_1\t"),
                    HasSubstr("\tfalse\tlang\tde\t\t\t\t\t0\t")));
}

TEST_F(AttributeCommandsTest, SetsShowsAndClearsThePolicy) {
  ImportAccounts();
  Tsv({"policy", "set", "--where", "lang!=en", "--where", "seen<2021-01-01", "--same", "lang",
       "--within", "seen=36500d"});
  EXPECT_EQ(
      Tsv({"policy"}),
      "attribute\ttest\tvalue\nlang\tnone-of\t[\"en\"]\nseen\trange\t{\"below\": 1609459200}\n"
      "lang\tsame-as-user\t\nseen\twithin\t3153600000\n");
  EXPECT_THAT(Linkrec({"policy"}).out,
              AllOf(HasSubstr("< 2021-01-01T00:00:00Z\n"), HasSubstr(" 36500d\n")));
  ExpectFailure({"policy", "set"}, "policy clear");
  EXPECT_EQ(Offered({"recommend", "me"}), "a");
  Tsv({"policy", "clear"});
  EXPECT_EQ(Offered({"recommend", "me"}), "abcd");
}

TEST_F(AttributeCommandsTest, RulesDoNotOverwriteEachOther) {
  ImportAccounts();
  Tsv({"mute", "me", "a"});
  Tsv({"requested", "--from-file", "-"}, "account_id,target_account_id\nme,a\nme,d\n");
  Tsv({"requested", "me", "a", "--undo"});
  Tsv({"block-value", "--from-file", "-", "--attribute", "lang"},
      "id,lang,created_at,account_id\n1,en,2024-05-17,me\n2,f,2024-05-17,f\n");
  EXPECT_THAT(Tsv({"rules", "--node", "f"}), HasSubstr("\nblocked-value\tf\t\t\t\tlang\tf\n"));
  EXPECT_EQ(Offered({"recommend", "me"}), "c");
  Tsv({"block-value", "me", "lang=en", "--undo"});
  Tsv({"hide", "c", "--reason", "suspended"});
  Tsv({"hide", "c"});
  EXPECT_THAT(Linkrec({"hide", "c", "--undo"}).err, HasSubstr("still hidden"));
  EXPECT_EQ(Offered({"recommend", "me"}), "b");
  Tsv({"private-follows", "f"});
  EXPECT_EQ(Json({"recommend", "me"})[0]["followed_by_count"], 0);
  ExpectFailure({"block-value", "me", "age=17"}, "not text");
  ExpectFailure({"block-value", "--from-file", "-"}, "--attribute", "me,en\n");

  EXPECT_EQ(Json({"merge", "f", "g"})["moved_links"], 5);
  EXPECT_THAT(Linkrec({"merge", "f", "g"}).err, HasSubstr("already"));
}

TEST_F(AttributeCommandsTest, AListingOfRulesLoadsBackInEveryFormat) {
  ImportAccounts();
  Tsv({"dismiss", "me", "a", "--until", "2999-01-01"});
  Tsv({"hide", "a"});
  for (const char* rule : {"dismiss", "block", "unfollowed", "requested"}) Tsv({rule, "me", "b"});
  for (const std::string text : kAwkwardTexts) {
    Tsv({"mute", "--", text, "me"});
    Tsv({"hide", "--reason=" + text, "--", text});
    Tsv({"block-value", "me", "lang=" + text});
  }
  // A long table changes the widths of its columns on the way.
  std::string ids = "id\n";
  for (int i = 0; i < 2500; ++i) ids += fmt::format("{:0{}}\n", i, 1 + i / 100);
  Tsv({"private-follows", "--from-file", "-"}, ids);
  for (const std::string format : {"tsv", "json", "table"}) {
    const std::string listing = Linkrec({"--format", format, "rules"}).out;
    Tsv({"graphs", "create", format});
    ExpectFailure({"--graph", format, "rules", "import", "-"}, "attributes first", listing);
    EXPECT_EQ(Json({"--graph", format, "rules"}).size(), 0);
    Tsv({"--graph", format, "attributes", "define", "lang"});
    Tsv({"--graph", format, "rules", "import", "-"}, listing);
    EXPECT_EQ(Lines({"--graph", format, "rules"}), Lines({"rules"})) << format;
  }
  ExpectFailure({"rules", "import", "-"}, "line 3: a rule of the kind muted needs its \"other\"",
                "kind,node,other\nhidden,x,-\nmuted,x,\n");
  ExpectFailure({"rules", "import", "-"}, "line 2: the kind \"banned\"", "kind,node\nbanned,x\n");
  ExpectFailure({"rules", "import", "-"}, "line 1: is not the header", "source,target\na,b\n");
}

}  // namespace
}  // namespace linkrec
