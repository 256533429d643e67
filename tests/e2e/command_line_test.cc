#include <csignal>

#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::HasSubstr;
using testing::StartsWith;
using CommandLineTest = ProgramsTest;

TEST_F(CommandLineTest, ImportsRecommendsAndFollowsLiveWrites) {
  EXPECT_EQ(Tsv({"import", "-"}, "a,b\nb,c\nb,c\nd,d\n"),
            "added\trepeated\tself_links\tbad_rows\trevision\n2\t1\t1\t0\t1\n");
  EXPECT_THAT(Tsv({"recommend", "a"}),
              testing::AllOf(StartsWith("node\trank\tcandidate\tscore\tprobability\torigin"),
                             HasSubstr("\na\t1\tc\t0.3333333333\t\tnetwork\t0.5773502692")));
  EXPECT_EQ(Tsv({"add", "a", "c"}), "added\trevision\ntrue\t2\n");
  EXPECT_EQ(std::ranges::count(Tsv({"recommend", "a"}), '\n'), 1);
  EXPECT_EQ(Tsv({"remove", "a", "c"}), "removed\trevision\ntrue\t3\n");
  EXPECT_EQ(Tsv({"remove", "a", "c"}), "removed\trevision\nfalse\t4\n");
  EXPECT_EQ(Tsv({"node", "c", "--links", "in"}), "source\ttarget\ttime\nb\tc\t\n");
  EXPECT_EQ(Tsv({"predict", "--from-file", "-", "--scorer", "popularity"}, "x c\na b\nx c\n"),
            "source\ttarget\tscore\tprobability\tmodel_probability\tlinked\tscorer\tmodel_"
            "version\tforecast\tcut\n"
            "x\tc\t1\t\t\tfalse\tpopularity\t\t\tfalse\n"
            "a\tb\t1\t\t\ttrue\tpopularity\t\t\tfalse\n"
            "x\tc\t1\t\t\tfalse\tpopularity\t\t\tfalse\n");
}

TEST_F(CommandLineTest, PrintsJsonAndAlignedTables) {
  Tsv({"import", "-", "--undirected"}, "source\ttarget\n孙悟空\t\"q\"\n\"q\"\t007\n");
  const auto stats = nlohmann::json::parse(Linkrec({"stats", "--format", "json"}).out);
  EXPECT_EQ(stats["nodes"], 3);
  EXPECT_EQ(stats["edges"], 2);
  const auto rows = nlohmann::json::parse(Linkrec({"--format", "json", "recommend", "x"}).out);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0]["candidate"], "\"q\"");
  EXPECT_EQ(rows[1]["candidate"], "007");
  EXPECT_TRUE(rows[0]["probability"].is_null());
  EXPECT_EQ(Linkrec({"--format", "table", "export"}).out,
            "source  target  time  type\n孙悟空  \"q\"     -     undirected\n"
            "\"q\"     007     -     undirected\n");
  Tsv({"--graph", "copy", "import", "-"}, Tsv({"export"}));
  EXPECT_EQ(Tsv({"--graph", "copy", "export"}), Tsv({"export"}));
}

TEST_F(CommandLineTest, AnyIdSurvivesTheCommandLineAndAnExport) {
  for (const char* id : {"[a,b]", "++", "stats", "#x", "source", "# x", "NULL", "{\"", "\"", " a ",
                         "-1", "--help"}) {
    Tsv({"add", "--time", "7", "--", id, "007"});
    EXPECT_THAT(Tsv({"recommend", "--scorer", "popularity", "x", "--", id}),
                HasSubstr(std::string("\nx\t1\t007\t")));
    EXPECT_THAT(Tsv({"predict", "--", id, "007"}), HasSubstr(std::string("\n") + id + "\t007\t"));
  }
  const std::string exported = Linkrec({"export"}).out;
  Tsv({"--graph", "copy", "import", "-"}, exported);
  EXPECT_EQ(Tsv({"--graph", "copy", "export"}), exported);
  EXPECT_THAT(exported, HasSubstr("\n[a,b]\t007\t7\n"));
}

TEST_F(CommandLineTest, SplitsLongInputIntoCalls) {
  const std::string graph = Tsv({"generate", "--nodes", "2500", "--mean-degree", "10"});
  const auto lines = std::ranges::count(graph, '\n');
  ASSERT_GT(lines, 20'000);
  Tsv({"import", "-"}, graph);
  EXPECT_EQ(std::ranges::count(Tsv({"export"}), '\n'), lines);
  EXPECT_EQ(std::ranges::count(Tsv({"predict", "--from-file", "-"}, graph), '\n'), lines);
  std::string users;
  for (int i = 0; i < 2500; ++i) users += std::to_string(i) + "\r\n";
  EXPECT_EQ(std::ranges::count(Tsv({"recommend", "--from-file", "-", "-L", "12"}, users), '\n'),
            1 + 2500 * 12);
}

TEST_F(CommandLineTest, ManagesGraphs) {
  Tsv({"graphs", "create", "friends", "--undirected"});
  Tsv({"add", "a", "b", "--graph", "friends"});
  EXPECT_EQ(Tsv({"graphs"}), "graph\tundirected\tnodes\tedges\nfriends\ttrue\t2\t1\n");
  Tsv({"graphs", "delete", "friends"});
  EXPECT_EQ(Tsv({"graphs", "list"}), "graph\tundirected\tnodes\tedges\n");
}

TEST_F(CommandLineTest, FailuresNameTheirCauseOnStandardErrorAndStoreNothing) {
  Tsv({"add", "a", "b"});
  const auto expect_failure = [&](const Words& words, const std::string& cause,
                                  const std::string& input = "") {
    const Outcome outcome = Linkrec(words, input);
    EXPECT_NE(outcome.status, 0) << cause;
    EXPECT_EQ(outcome.out, "") << cause;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  std::string long_file;
  for (int i = 0; i < 30'000; ++i) long_file += "x," + std::to_string(i) + "\n";
  expect_failure({"import", "-"}, "line 30001", long_file + "oops\n");
  expect_failure({"import", "-", "--undirected"}, "leave out --undirected", "x,y\n");
  expect_failure({"--graph", "new", "import", "-"}, "the input is empty");
  expect_failure({"import", "/no/such/file"}, "No such file");
  expect_failure({"add", "a", "a"}, "cannot link to itself");
  expect_failure({"add", "a", "\x1b[2J"}, R"("\u001b[2J" contains a control character)");
  expect_failure({"recommend", "a", "--scorer", "best"}, "adamic-adar");
  expect_failure({"recommend", "a", "-L", "0"}, "from 1 to 1000");
  expect_failure({"recommend"}, "--from-file");
  expect_failure({"recomend", "a"}, "\"recomend\" is not a command");
  expect_failure({"--graph", "", "add", "x", "y"}, "is not a value");
  expect_failure({"--graph", "other", "stats"}, "no graph called \"other\"");
  expect_failure({"--min-revision", "9", "stats"}, "the store is at 1");
  EXPECT_THAT(Tsv({"graphs"}), HasSubstr("default\tfalse\t2\t1\n"));
  Stop(SIGTERM);
  expect_failure({"health"}, "no answer from linkrecd at " + address_);
}

TEST_F(CommandLineTest, ImportsSeveralFilesAsOneAndSaysHowItReadThem) {
  const std::string csv = folder_.Write("a.csv", "to;from\nb;a\noops\n");
  const std::string lines = folder_.Write("b.jsonl", R"({"src": "b", "dst": "c"})");
  const std::string matrix =
      folder_.Write("c.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n");
  EXPECT_THAT(Linkrec({"import", lines, csv}).err, HasSubstr("a.csv, line 3"));
  EXPECT_THAT(Linkrec({"import", lines, matrix}).err, HasSubstr("unlike the files before it"));
  EXPECT_EQ(Tsv({"graphs"}), "graph\tundirected\tnodes\tedges\n");

  const Outcome outcome = Linkrec({"--format", "tsv", "import", csv, lines, "--skip-bad-rows"});
  EXPECT_THAT(outcome.out, HasSubstr("\n2\t0\t0\t1\t1\n"));
  EXPECT_THAT(outcome.err,
              HasSubstr(R"(semicolon-separated, source "from", target "to", no time)"));
  EXPECT_EQ(outcome.err.find('\r'), std::string::npos);  // no progress bar off a terminal
  EXPECT_THAT(Linkrec({"import", matrix}).err, HasSubstr("is directed, and the file says"));
  EXPECT_THAT(Linkrec({"--graph", "m", "import", matrix}).err,
              HasSubstr("says that it is undirected"));
}

TEST_F(CommandLineTest, SetsListsLoadsAndUndoesRules) {
  Tsv({"import", "-"}, "me,f\nf,a\nf,b\nf,c\nf,d\nf,e\n");
  const auto offered = [&](Words words) {
    words.insert(words.begin(), {"--format", "json", "recommend"});
    std::string names;
    for (const auto& row : nlohmann::json::parse(Linkrec(words).out))
      names += row["candidate"].get<std::string>();
    return names;
  };
  Tsv({"dismiss", "me", "a", "--until", "2999-01-01"});
  Tsv({"block", "--from-file", "-"}, "account_id,target_account_id,created_at\nb,me,2020-01-01\n");
  Tsv({"hide", "--from-file", "-"}, "user_id\r\n\"c\"\r\n");
  Tsv({"delete-node", "d"});
  EXPECT_EQ(offered({"me"}), "e");
  EXPECT_EQ(
      Tsv({"rules"}),
      "kind\tnode\tother\tuntil\treason\tattribute\tvalue\ndismissed\tme\ta\t32472144000\t\t\t\n"
      "blocked\tb\tme\t\t\t\t\nhidden\tc\t\t\t\t\t\n");

  Tsv({"dismiss", "--undo", "me", "a"});
  Tsv({"block", "b", "me", "--undo"});
  Tsv({"hide", "c", "--undo"});
  EXPECT_EQ(offered({"me"}), "abce");
  EXPECT_EQ(offered({"me", "--exclude", "a", "--exclude", "c"}), "be");
  EXPECT_EQ(offered({"--only", "e", "--only", "f", "me"}), "e");
  EXPECT_EQ(offered({"new", "--seed", "f", "-L", "2"}), "ab");
  const auto first = nlohmann::json::parse(
      Linkrec({"--format", "json", "recommend", "me", "-L", "3", "--page", "first"}).out);
  EXPECT_EQ(offered({"me", "--page=" + first[0]["next_page"].get<std::string>()}), "e");
  EXPECT_THAT(Linkrec({"recommend", "me"}).out, HasSubstr("followed by f\n"));
  EXPECT_THAT(Tsv({"similar", "a", "-L", "1"}), HasSubstr("\na\t1\tb\t0.5\tnetwork"));
}

TEST_F(CommandLineTest, NotesANewGraphAndARuleAboutNobodyAndRefusesAFarFutureTime) {
  EXPECT_THAT(Linkrec({"--graph", "fresh", "add", "dee", "eve"}).err,
              HasSubstr("created the graph \"fresh\""));
  EXPECT_EQ(Linkrec({"--graph", "fresh", "add", "eve", "dee"}).err, "");
  EXPECT_THAT(Linkrec({"--graph", "second", "import", "-"}, "source,target\na,b\n").err,
              HasSubstr("created the graph"));
  EXPECT_THAT(Linkrec({"--graph", "fresh", "hide", "Dee"}).err, HasSubstr("\"Dee\" is no node"));
  EXPECT_THAT(Linkrec({"--graph", "fresh", "block", "dee", "Eve"}).err,
              HasSubstr("\"Eve\" is no node"));
  EXPECT_EQ(Linkrec({"--graph", "fresh", "hide", "dee"}).err, "");
  EXPECT_THAT(Linkrec({"add", "a", "b", "--time", "2999-01-01"}).err,
              HasSubstr("more than a day ahead"));
}

TEST_F(CommandLineTest, RemovesTheLinksOfAFileOrNoneOfThem) {
  Tsv({"import", "-"}, "a,b\na,c\nb,c\nc,d\n");
  EXPECT_EQ(Linkrec({"remove", "--from-file", "-"}, "source,target\na,b\nc\n").status, 1);
  EXPECT_EQ(Tsv({"remove", "--from-file", "-"}, "source,target,time\na,b,7\na,c,8\nx,y,9\n"),
            "removed\tunchanged\trevision\n2\t1\t2\n");
  Tsv({"remove", "--from-file", "-", "--may-suggest-again"}, "source,target\nb,c\n");
  EXPECT_EQ(std::ranges::count(Tsv({"export"}), '\n'), 2);
  EXPECT_EQ(std::ranges::count(Tsv({"rules", "--kind", "unfollowed"}), '\n'), 3);
}

}  // namespace
}  // namespace linkrec
