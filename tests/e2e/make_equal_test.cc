// --sync, with the real programs.

#include <csignal>
#include <ctime>
#include <set>
#include <thread>

#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "fmt/format.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Rows = std::multiset<std::string>;

constexpr char kLinksHeader[] = "source\ttarget\n";
constexpr char kValuesHeader[] = "node,attribute,value\n";

// Returns a file in which "a" follows the numbers from `first` to before `end`.
std::string Follows(int first, int end) {
  std::string file = kLinksHeader;
  for (int i = first; i < end; ++i) file += fmt::format("a\t{}\n", i);
  return file;
}

// Returns the rows below the header, each as the filled ones among its first cells.
Rows RowsOf(const std::string& tsv, size_t columns = 100) {
  const Words lines = absl::StrSplit(tsv, '\n', absl::SkipEmpty());
  Rows rows;
  for (size_t i = 1; i < lines.size(); ++i) {
    Words cells = absl::StrSplit(lines[i], '\t');
    cells.resize(columns);
    std::erase(cells, "");
    rows.insert(fmt::format("{}", fmt::join(cells, " ")));
  }
  return rows;
}

class MakeEqualTest : public ProgramsTest {
 protected:
  Rows Links() const { return RowsOf(Tsv({"export"}), 2); }
  Rows Rules() const { return RowsOf(Tsv({"rules"})); }
  Rows Values() const { return RowsOf(Tsv({"attributes", "export"}), 3); }

  std::string Revision() const {
    return nlohmann::json::parse(Linkrec({"--format", "json", "stats"}).out).at("revision").dump();
  }

  // Returns the counts of what was added, removed, changed and kept.
  std::string Sync(Words words, const std::string& file) const {
    words.emplace_back("--sync");
    const Rows rows = RowsOf(Tsv(words, file), 4);
    return rows.empty() ? "" : *rows.begin();
  }

  Outcome DryRun(Words words, const std::string& file) const {
    words.insert(words.end(), {"--sync", "--dry-run", "--format", "tsv"});
    const std::string before = Revision();
    Outcome outcome = Linkrec(words, file);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(Revision(), before);
    return outcome;
  }

  // Returns the error of a command that must fail and write nothing.
  std::string Refusal(const Words& words, const std::string& file = "") const {
    const std::string before = Revision();
    const Outcome outcome = Linkrec(words, file);
    EXPECT_NE(outcome.status, 0) << testing::PrintToString(words);
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(Revision(), before);
    return outcome.err;
  }
};

TEST_F(MakeEqualTest, LinksBecomeThoseOfSeveralFilesInOneWrite) {
  const Outcome first = Linkrec({"import", "--sync", "-"}, Follows(0, 25'000) + "a\ta\n");
  EXPECT_THAT(first.err, AllOf(HasSubstr("created the graph"), HasSubstr("self-links skipped: 1")));
  const int before = std::stoi(Revision());
  folder_.Write("rest.tsv", Follows(12'000, 25'300));
  EXPECT_EQ(Sync({"import", "-", folder_.path() / "rest.tsv"}, Follows(200, 13'000)),
            "300 200 0 0");
  EXPECT_EQ(std::stoi(Revision()), before + 1);
  EXPECT_EQ(Links(), RowsOf(Follows(200, 25'300)));
  EXPECT_EQ(Sync({"import", "-"}, Follows(200, 25'300)), "0 0 0 0");
}

TEST_F(MakeEqualTest, ALinkKeepsItsTimeAndARemovedOneCountsAsUnfollowed) {
  const std::string header = "source\ttarget\ttime\n";
  Tsv({"import", "-"}, header + "a\tb\t100\na\tc\t200\na\td\t300\n");
  Sync({"import", "-", "--force"}, header + "a\tb\t111\na\tc\t200\na\te\t400\n");
  EXPECT_THAT(RowsOf(Tsv({"export"})), ElementsAre("a b 100", "a c 200", "a e 400"));
  Sync({"import", "-", "--force", "--may-suggest-again"}, header + "a\tb\t100\n");
  EXPECT_THAT(Links(), ElementsAre("a b"));
  EXPECT_THAT(Rules(), ElementsAre("unfollowed a d"));
}

TEST_F(MakeEqualTest, ADryRunPrintsTheDifference) {
  Tsv({"import", "-"}, Follows(0, 3));
  const Outcome same = DryRun({"import", "-"}, Follows(0, 3));
  EXPECT_EQ(same.out, "change\twhat\tnode\tother\tattribute\tvalue\ttime\n");
  EXPECT_THAT(same.err, HasSubstr("no difference"));

  const Outcome other = DryRun({"import", "-"}, Follows(1, 5));
  EXPECT_THAT(RowsOf(other.out, 4), ElementsAre("add link a 3", "add link a 4", "remove link a 0"));
  EXPECT_THAT(other.err, AllOf(HasSubstr("links: 2 to add, 1 of 3 to remove"),
                               HasSubstr("needs --force"), Not(HasSubstr("no difference"))));
  EXPECT_EQ(RowsOf(DryRun({"import", "-"}, Follows(0, 25'003)).out).size(), 25'000);

  EXPECT_EQ(RowsOf(DryRun({"--graph", "new", "import", "-"}, Follows(0, 2)).out).size(), 2);
  EXPECT_THAT(Tsv({"graphs"}), Not(HasSubstr("new")));
}

TEST_F(MakeEqualTest, RemovingMoreThanATenthNeedsForce) {
  Tsv({"import", "-"}, Follows(0, 100));
  const auto asks = AllOf(HasSubstr("nothing was changed"), HasSubstr("links"),
                          HasSubstr("--dry-run"), HasSubstr("--force"), Not(HasSubstr("force: ")));
  EXPECT_THAT(Refusal({"import", "--sync", "-"}, Follows(11, 500)), asks);
  EXPECT_THAT(Refusal({"import", "--sync", "-"}, kLinksHeader), asks);
  EXPECT_THAT(DryRun({"import", "-"}, Follows(10, 100)).err, Not(HasSubstr("--force")));
  EXPECT_EQ(Sync({"import", "-"}, Follows(10, 100)), "0 10 0 0");
  EXPECT_EQ(Sync({"import", "-", "--force"}, kLinksHeader), "0 90 0 0");
  EXPECT_THAT(Links(), IsEmpty());
}

TEST_F(MakeEqualTest, AnUndirectedLinkIsTheSameInEitherOrder) {
  Tsv({"import", "-", "--undirected"}, "source,target\na,b\nb,c\nc,d\n");
  const std::string file = "source,target\nb,a\nc,b\nb,c\ne,a\na,e\n";
  EXPECT_THAT(Refusal({"import", "--sync", "-"}, file), HasSubstr("add --undirected"));
  const std::string snapshot = Revision();
  Tsv({"remove", "a", "b"});
  EXPECT_EQ(Sync({"import", "-", "--undirected", "--force", "--as-of-revision", snapshot}, file),
            "1 1 0 1");
  EXPECT_THAT(DryRun({"import", "-", "--undirected"}, "source,target\nc,b\na,e\n").err,
              HasSubstr("no difference"));
}

TEST_F(MakeEqualTest, TheIdOfADeletedNodeDoesNotComeBack) {
  Tsv({"import", "-"}, Follows(0, 3));
  Tsv({"delete-node", "1"});
  EXPECT_THAT(Linkrec({"import", "--sync", "-"}, Follows(0, 4)).err, HasSubstr("free-id"));
  EXPECT_THAT(Links(), ElementsAre("a 0", "a 2", "a 3"));
}

TEST_F(MakeEqualTest, EachRuleCommandChangesOnlyItsOwnKind) {
  Tsv({"add", "x", "y"});
  Rows expected;
  for (const auto& [command, kind] : {std::pair("block", "blocked"),
                                      {"mute", "muted"},
                                      {"requested", "requested"},
                                      {"dismiss", "dismissed"},
                                      {"unfollowed", "unfollowed"}}) {
    Tsv({command, "--from-file", "-"}, "source,target\na,b\na,c\n");
    const std::string file = "source,target\na,c\nb,a\nb,a\nd,d\n";
    EXPECT_THAT(Refusal({command, "--from-file", "-", "--sync"}, file), HasSubstr("--force"));
    EXPECT_EQ(Sync({command, "--from-file", "-", "--force"}, file), "1 1 0 0") << command;
    expected.insert({fmt::format("{} a c", kind), fmt::format("{} b a", kind)});
  }
  Tsv({"private-follows", "a", "b"});
  EXPECT_EQ(Sync({"private-follows", "--from-file", "-", "--force"}, "id\nb\nc\n"), "1 1 0 0");
  expected.insert({"private-follows b", "private-follows c"});
  EXPECT_EQ(Rules(), expected);
}

TEST_F(MakeEqualTest, ManyRulesAndValuesGoInOneWrite) {
  Tsv({"add", "x", "y"});
  const int before = std::stoi(Revision());
  EXPECT_EQ(Sync({"mute", "--from-file", "-"}, Follows(0, 20'000)), "20000 0 0 0");
  std::string users = "id,language,team\n";
  for (int i = 0; i < 25'000; ++i) users += fmt::format("{},de,t{}\n", i, i % 7);
  EXPECT_EQ(Sync({"attributes", "import", "-"}, users), "50000 0 0 0");
  EXPECT_EQ(std::stoi(Revision()), before + 2);
}

TEST_F(MakeEqualTest, ADismissalGetsTheEndThatTheFileGives) {
  Tsv({"add", "x", "y"});
  Tsv({"dismiss", "a", "b"});
  const Words dismiss = {"dismiss", "--from-file", "-", "--until-column", "end"};
  const std::string file = "source,target,end\na,b,2999-01-01\n";
  EXPECT_THAT(RowsOf(DryRun(dismiss, file).out), ElementsAre("add dismissed a b 32472144000"));
  EXPECT_EQ(Sync(dismiss, file), "0 0 1 0");
  EXPECT_THAT(Rules(), ElementsAre("dismissed a b 32472144000"));
}

TEST_F(MakeEqualTest, OtherReasonsAndOtherAttributesKeepTheirRules) {
  Tsv({"attributes", "set", "x", "domain=d", "language=de"});
  Tsv({"hide", "a"});
  Tsv({"hide", "a", "b", "--reason", "spam"});
  const Words hide = {"hide", "--from-file", "-", "--reason", "spam", "--force"};
  EXPECT_THAT(RowsOf(DryRun(hide, "id\nb\nc\n").out),
              ElementsAre("add hidden c spam", "remove hidden a spam"));
  Sync(hide, "id\nb\nc\n");
  EXPECT_THAT(Rules(), ElementsAre("hidden a", "hidden b spam", "hidden c spam"));
  Sync({"hide", "--from-file", "-", "--force"}, "id\nd\n");

  Tsv({"block-value", "a", "domain=old"});
  Tsv({"block-value", "a", "language=fr"});
  Sync({"block-value", "--from-file", "-", "--attribute", "domain", "--force"},
       "account_id,domain\na,new\n");
  EXPECT_THAT(Rules(), ElementsAre("blocked-value a domain new", "blocked-value a language fr",
                                   "hidden b spam", "hidden c spam", "hidden d"));
}

TEST_F(MakeEqualTest, AListingRestoresAllKindsOrTheChosenOnes) {
  Tsv({"attributes", "set", "x", "domain=d"});
  Tsv({"block", "a", "b"});
  Tsv({"mute", "a", "c"});
  Tsv({"hide", "d", "--reason", "spam"});
  Tsv({"block-value", "a", "domain=d"});
  const std::string listing = Tsv({"rules"});
  Tsv({"block", "a", "b", "--undo"});
  Tsv({"mute", "a", "c", "--undo"});
  Tsv({"mute", "a", "e"});
  Tsv({"hide", "e"});

  EXPECT_EQ(Sync({"rules", "import", "-", "--force", "--kind", "muted", "--kind", "requested",
                  "--kind", "muted"},
                 listing),
            "1 1 0 0");
  EXPECT_THAT(Rules(),
              ElementsAre("blocked-value a domain d", "hidden d spam", "hidden e", "muted a c"));
  EXPECT_EQ(Sync({"rules", "import", "-", "--force"}, listing), "1 1 0 0");
  EXPECT_EQ(Rules(), RowsOf(listing));
}

TEST_F(MakeEqualTest, OnlyTheAttributesThatAreNamedBecomeEqual) {
  Tsv({"attributes", "import", "-", "--number", "age"},
      "id,age,language,team\na,30,de,red\nb,40,fr,blue\nc,50,it,red\n");
  const Words import = {"attributes", "import", "-", "--list", "language", "--force"};
  const std::string file = "id,age,language\na,31,de\nb,,fr;en\nd,20,\n";
  EXPECT_THAT(
      RowsOf(DryRun(import, file).out, 5),
      ElementsAre("set attribute a age", "set attribute b language", "set attribute d age",
                  "unset attribute b age", "unset attribute c age", "unset attribute c language"));
  EXPECT_THAT(Refusal({"attributes", "import", "-", "--sync"}, file), HasSubstr("--force"));
  EXPECT_EQ(Sync(import, file), "1 3 2 0");
  EXPECT_THAT(Values(), ElementsAre("a age 31", "a language de", "a team red", "b language en",
                                    "b language fr", "b team blue", "c team red", "d age 20"));

  Sync({"attributes", "import", "-", "--attribute", "team", "--attribute", "age", "--force"},
       kValuesHeader + std::string("a,team,green\na,language,es\n"));
  EXPECT_THAT(Values(),
              ElementsAre("a language de", "a team green", "b language en", "b language fr"));
}

TEST_F(MakeEqualTest, FlagsThatMakeNoSenseAreRefused) {
  Tsv({"add", "a", "b"});
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"import", "-", "--dry-run"}, "--dry-run needs --sync"},
      {{"import", "-", "--may-suggest-again"}, "--may-suggest-again needs --sync"},
      {{"block", "a", "b", "--dry-run"}, "--dry-run needs --sync"},
      {{"rules", "import", "-", "--force"}, "--force needs --sync"},
      {{"attributes", "import", "-", "--as-of", "1715938200"}, "--as-of needs --sync"},
      {{"import", "-", "--as-of-revision", "0"}, "--as-of-revision needs --sync"},
      {{"import", "-", "--sync", "--as-of", "1715938200", "--as-of-revision", "1"}, "exclude"},
      {{"import", "-", "--sync", "--as-of", "2024-05-17"}, "with its zone"},
      {{"import", "-", "--sync", "--as-of", "20240517"}, "with its zone"},
      {{"import", "-", "--sync", "--as-of", "2024-05-17 09:30:00"}, "with its zone"},
      {{"import", "-", "--sync", "--as-of", "2999-01-01T00:00:00Z"}, "in the future"},
      {{"import", "-", "--sync", "--as-of-revision", "-1"}, "is not a revision"},
      {{"import", "-", "--sync", "--as-of-revision", "99"}, "revision"},
      {{"import", "-", "--sync", "--skip-bad-rows"}, "would be removed"},
      {{"block", "a", "b", "--sync"}, "--sync needs --from-file"},
      {{"block", "--from-file", "-", "--sync", "--undo"}, "--undo"},
      {{"block", "--from-file", "-", "--sync", "--graph", "misspelt"}, "misspelt"},
      {{"rules", "import", "-", "--sync", "--kind", "mute"}, "is not one of"},
      {{"rules", "import", "-", "--kind", "muted"}, "--where"}};
  for (const auto& [words, cause] : cases)
    EXPECT_THAT(Refusal(words, Follows(0, 1)), HasSubstr(cause));
}

TEST_F(MakeEqualTest, AFaultyFileChangesNothingEvenWithForce) {
  Tsv({"add", "a", "b"});
  folder_.Write("good.tsv", Follows(0, 3));
  for (Words words : {Words{"import", "-"}, Words{"import", folder_.path() / "good.tsv", "-"},
                      Words{"block", "--from-file", "-"}, Words{"hide", "--from-file", "-"},
                      Words{"rules", "import", "-"}, Words{"attributes", "import", "-"}}) {
    words.insert(words.end(), {"--sync", "--force"});
    EXPECT_THAT(Refusal(words), HasSubstr("is empty"));
  }
  EXPECT_THAT(Refusal({"import", "-", "--sync", "--force"}, Follows(0, 25'000) + "a\n"),
              HasSubstr("line 25002"));
  EXPECT_THAT(Refusal({"attributes", "import", "-", "--sync", "--force"}, kValuesHeader),
              HasSubstr("--attribute"));
}

TEST_F(MakeEqualTest, ASnapshotFromBeforeALargeImportIsRefused) {
  Tsv({"add", "a", "b"});
  const std::string snapshot = Revision();
  Tsv({"import", "-"}, Follows(0, 100'001));
  EXPECT_THAT(
      Refusal({"import", "-", "--sync", "--force", "--as-of-revision", snapshot}, Follows(0, 1)),
      HasSubstr("read the data anew"));
}

enum class Snapshot { kRevision, kUnixTime, kDate };

// The second parameter says whether the server is restarted between the writes and the sync.
class LaterWritesTest : public MakeEqualTest,
                        public testing::WithParamInterface<std::tuple<Snapshot, bool>> {
 protected:
  // Returns the flag for the present moment. A time has a fraction that must not be rounded up.
  std::string TakeSnapshot() const {
    const Snapshot form = std::get<Snapshot>(GetParam());
    if (form == Snapshot::kRevision) return "--as-of-revision=" + Revision();
    // The writes of the snapshot's own second are kept, so the earlier ones need another.
    const std::time_t next =
        std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()) + 1;
    while (std::time(nullptr) < next) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (form == Snapshot::kUnixTime) return fmt::format("--as-of={}.999999999", next);
    return absl::FormatTime("--as-of=%Y-%m-%d %H:%M:%S.999999999%Ez", absl::FromTimeT(next),
                            absl::FixedTimeZone(2 * 3600));
  }
};

TEST_P(LaterWritesTest, AreKept) {
  Tsv({"import", "-"}, "source,target\na,stale\na,removed\na,again\n");
  Tsv({"block", "--from-file", "-"}, "source,target\nb,stale\nb,undone\n");
  Tsv({"attributes", "import", "-"}, "id,team\nstale,red\nchanged,red\nunset,red\n");
  const std::string snapshot = TakeSnapshot();
  Tsv({"add", "a", "added"});
  Tsv({"add", "a", "again"});
  Tsv({"remove", "a", "removed", "--may-suggest-again"});
  Tsv({"block", "b", "set"});
  Tsv({"block", "b", "undone", "--undo"});
  Tsv({"attributes", "set", "changed", "team=blue"});
  Tsv({"attributes", "set", "set", "team=blue"});
  Tsv({"attributes", "unset", "unset", "team"});
  if (std::get<bool>(GetParam())) {
    Stop(SIGKILL);
    Start();
  }

  EXPECT_EQ(Sync({"import", "-", "--force", "--may-suggest-again", snapshot},
                 "source,target\na,removed\na,missed\n"),
            "1 1 0 3");
  EXPECT_THAT(Links(), ElementsAre("a added", "a again", "a missed"));
  EXPECT_EQ(Sync({"block", "--from-file", "-", "--force", snapshot},
                 "source,target\nb,undone\nb,missed\n"),
            "1 1 0 2");
  EXPECT_THAT(Rules(), ElementsAre("blocked b missed", "blocked b set"));
  EXPECT_EQ(Sync({"attributes", "import", "-", "--force", snapshot},
                 "id,team\nchanged,red\nunset,red\nmissed,red\n"),
            "1 1 0 3");
  EXPECT_THAT(Values(), ElementsAre("changed team blue", "missed team red", "set team blue"));
}

INSTANTIATE_TEST_SUITE_P(MakeEqual, LaterWritesTest,
                         testing::Combine(testing::Values(Snapshot::kRevision, Snapshot::kUnixTime,
                                                          Snapshot::kDate),
                                          testing::Bool()));

}  // namespace
}  // namespace linkrec
