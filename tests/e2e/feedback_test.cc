#include <csignal>
#include <set>

#include "client/client.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class FeedbackCommandsTest : public ProgramsTest {
 protected:
  FeedbackCommandsTest() { Tsv({"import", "-"}, Tsv({"generate", "--nodes", "500"})); }

  nlohmann::json Json(Words words, const std::string& input = "") const {
    words.insert(words.begin(), {"--format", "json"});
    const Outcome outcome = Linkrec(words, input);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  // Returns the standard error of a command that must fail.
  std::string Refusal(const Words& words) const {
    const Outcome outcome = Linkrec(words);
    EXPECT_NE(outcome.status, 0) << testing::PrintToString(words);
    return outcome.err;
  }

  std::string ResultsPage() const {
    const std::string path = folder_.path() / "results.html";
    Tsv({"results", "--report", path});
    return ReadFile(path);
  }
};

TEST_F(FeedbackCommandsTest, RecordedVisitsVaryAndAFollowSurvivesAKill) {
  EXPECT_THAT(Linkrec({"results"}).err, HasSubstr("--record"));
  EXPECT_THAT(ResultsPage(), HasSubstr("No suggestions were recorded"));
  std::set<std::string> accounts;
  for (int visit = 0; visit < 10; ++visit) {
    for (const auto& row : Json({"recommend", "7", "--record", "--screen", "home"}))
      accounts.insert(row["candidate"].get<std::string>());
  }
  ASSERT_GE(accounts.size(), 30);
  EXPECT_THAT(Linkrec({"recommend", "7", "--discount", "0"}).out, HasSubstr("shown "));
  Tsv({"add", "7", *accounts.begin()});
  Stop(SIGKILL);
  Start();

  const auto results = Json({"results", "--days", "2"});
  EXPECT_EQ(results["shown"], 100);
  EXPECT_EQ(results["followed"], 1);
  EXPECT_EQ(results["by_rank"].size(), 10);
  EXPECT_THAT(Tsv({"results", "--by", "screen"}),
              AllOf(StartsWith("by\tname\tshown\tfollowed\tdismissed\trate\trate_low\trate_high\n"
                               "total\t\t100\t1\t0\t0.01\t"),
                    HasSubstr("\nscreen\thome\t100\t1\t"), Not(HasSubstr("\nrank\t"))));
  EXPECT_EQ(Json({"results", "--until", "2020-01-01"})["shown"], 0);
  EXPECT_THAT(ResultsPage(),
              AllOf(HasSubstr("Of 100 suggestions shown, 1 was followed: 1.00%"), HasSubstr("<svg"),
                    HasSubstr("<th>home<td>100<td>1<"), Not(HasSubstr("<script"))));
}

TEST_F(FeedbackCommandsTest, AListIsReportedInPartsAndOnlyWithItsOwnToken) {
  const auto list = Json({"recommend", "7", "--list-token"});
  const std::string token = list[0]["list_token"];
  EXPECT_EQ(Json({"results"})["shown"], 0);
  EXPECT_THAT(Tsv({"shown", "7", token, list[1]["candidate"]}), HasSubstr("\n1\t0\t0\t"));
  EXPECT_THAT(Tsv({"shown", "7", token}), HasSubstr("\n9\t1\t0\t"));

  std::string forged = token;
  forged[token.size() / 2] = token[token.size() / 2] == 'A' ? 'B' : 'A';
  EXPECT_THAT(Refusal({"shown", "7", forged}), HasSubstr("token"));
  EXPECT_THAT(Refusal({"shown", "8", token}), HasSubstr("token"));
  EXPECT_THAT(Refusal({"similar", "7", "--record"}), HasSubstr("--viewer"));
  Tsv({"similar", "7", "--viewer", "8", "--record", "-L", "1"});
  EXPECT_EQ(Json({"results"})["shown"], 11);
}

TEST_F(FeedbackCommandsTest, TheLibraryRecordsAtAServerThatAnswers) {
  const std::string gone = address_;
  Stop(SIGTERM);
  Start();
  v1::RecommendRequest request;
  request.set_graph("default");
  request.set_node("7");
  request.set_record(true);
  EXPECT_TRUE(Client({.address = gone + "," + address_}).Recommend(request).ok());
  EXPECT_EQ(Json({"results"})["shown"], 10);
}

TEST_F(FeedbackCommandsTest, AnExperimentIsServedOnlyOnceItHasAWinner) {
  EXPECT_THAT(Refusal({"experiments", "start", "x", "--arm", "a", "--arm", "b:colour=red"}),
              HasSubstr("is no key"));
  Tsv({"experiment", "start", "trial", "--arm", "old", "--arm", "new:scorer=jaccard,discount=0.2"});
  EXPECT_THAT(Refusal({"experiments", "serve"}), HasSubstr("too early to tell"));

  // Only the users of the new arm follow a suggestion.
  std::string users;
  for (int user = 0; user < 400; ++user) users += std::to_string(user) + "\n";
  std::string follows = "source,target\n";
  for (const auto& row : Json({"recommend", "--from-file", "-", "-L", "1", "--record"}, users)) {
    EXPECT_EQ(row["experiment"], "trial");
    EXPECT_EQ(row["scorer"] == "jaccard", row["arm"] == "new");
    if (row["arm"] == "new")
      follows += row["node"].get<std::string>() + "," + row["candidate"].get<std::string>() + "\n";
  }
  Tsv({"import", "-"}, follows);
  EXPECT_EQ(Json({"experiments", "show", "trial"})[1]["finding"], "better");
  EXPECT_THAT(ResultsPage(), HasSubstr("The winner is &quot;new&quot;."));

  Tsv({"experiments", "serve"});
  EXPECT_EQ(Json({"experiments"})[0]["served_arm"], "new");
  EXPECT_THAT(Tsv({"policy", "lists"}),
              AllOf(HasSubstr("\nscorer\tset\tjaccard\n"), HasSubstr("\ndiscount\tset\t0.2\n")));
}

TEST_F(FeedbackCommandsTest, KeepsRoomForSmallAccountsAndMeasuresIt) {
  EXPECT_THAT(Tsv({"policy", "lists", "set", "--small-share", "0.2", "--small-followers", "12",
                   "--credit-within", "2h"}),
              HasSubstr("\ncredit-within\tset\t7200\n"));
  EXPECT_EQ(Json({"recommend", "7"})[4]["origin"], "small");
  EXPECT_THAT(Tsv({"recommend", "7", "--small-share", "0"}), Not(HasSubstr("\tsmall\t")));
  EXPECT_THAT(Tsv({"policy", "lists", "reset"}), Not(HasSubstr("\tset\t")));
  EXPECT_THAT(Refusal({"recommend", "7", "--small-share", "2"}), HasSubstr("from 0 to 1"));

  const std::string page = folder_.path() / "quality.html";
  const auto room = Json({"evaluate", "--scorer", "auto", "--users", "50", "--frozen",
                          "--small-followers", "12", "--report", page})[0]["room"];
  EXPECT_EQ(room["small_followers"], 12);
  EXPECT_GT(room["trials"].size(), 1);
  EXPECT_THAT(ReadFile(page), HasSubstr("Room for small accounts"));
}

TEST_F(FeedbackCommandsTest, ExplainsARankAndSaysHowToUndoARule) {
  const auto list = Json({"recommend", "7"});
  const std::string third = list[2]["candidate"];
  EXPECT_THAT(Linkrec({"explain", "7", third}).out,
              HasSubstr("would be offered to \"7\", at rank 3"));
  EXPECT_EQ(Json({"explain", "7", third, "-L", "2"})["standing"], "ranked-lower");

  Tsv({"add", "it's me", "7"});
  Tsv({"block", "it's me", third});
  EXPECT_THAT(Linkrec({"explain", third, "it's me"}).out,
              HasSubstr("\n  linkrec block --undo 'it'\\''s me' " + third + "\n"));
  EXPECT_EQ(Json({"explain", "it's me", third})["obstacles"][0]["kind"], "blocked");
}

}  // namespace
}  // namespace linkrec
