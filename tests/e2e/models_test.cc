#include <array>
#include <csignal>

#include "fmt/format.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

class ModelsTest : public ProgramsTest {
 protected:
  void ImportPlanted() {
    std::string file;
    for (const NamedEdit& link : PlantedLinks()) file += link.source + '\t' + link.target + '\n';
    Tsv({"import", "-"}, file);
  }

  nlohmann::json Json(Words words) {
    words.insert(words.begin(), {"--format", "json"});
    const Outcome outcome = Linkrec(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  std::string Answers() {
    return Tsv({"recommend", "n1", "new", "x"}) +
           Tsv({"recommend", "n1", "new", "--scorer", "orfp"});
  }
};

TEST_F(ModelsTest, ACrashInMidTrainingLeavesTheSameAnswers) {
  ImportPlanted();
  EXPECT_EQ(Json({"train", "--sweeps", "20"})["auto"], "ranker");
  EXPECT_EQ(Json({"train", "orfp", "--dim", "3", "--game", "co-author", "--doubted-weight",
                  "0.5"})["version"],
            3);
  const std::string unknown = Tsv({"predict", "new", "n3", "--scorer", "orfp"});
  Tsv({"add", "new", "n1"});
  ASSERT_TRUE(Eventually([&] {
    return Tsv({"predict", "new", "n3", "--scorer", "orfp"}) != unknown;
  }));
  const std::string before = Answers();
  EXPECT_THAT(before, HasSubstr("\tranker\t1\tmissing-tenth"));

  Tsv({"train", "orfp", "--detach", "--sweeps", "10000", "--centres", "256"});
  ASSERT_TRUE(Eventually([&] { return Json({"jobs"})[2]["done"] > 0; }));
  Stop(SIGKILL);
  Start();
  EXPECT_EQ(Answers(), before);
  EXPECT_EQ(Json({"stats"})["orfp_age_edits"], 1);
  EXPECT_EQ(Json({"models", "use", "2"})[1]["serves"], "orfp");
  EXPECT_GT(Json({"models"})[0]["ranker_recall_margin"], 0);
  EXPECT_EQ(Json({"models", "show", "3"})["game"], "co-author");

  Tsv({"train", "--detach", "--sweeps", "10000", "--centres", "256"});
  EXPECT_EQ(Stop(SIGTERM).status, 0);
}

TEST_F(ModelsTest, TrainsByItselfAfterAnImportAndAfterEnoughWrites) {
  Stop(SIGTERM);
  Start({"--retrain-share", "0.01"});
  ImportPlanted();
  ASSERT_TRUE(Eventually([&] { return Json({"stats"})["auto_model"] == 1; }));
  EXPECT_GT(Json({"recommend", "n1"})[0]["probability"], 0);
  for (int i = 0; i < 99; ++i) Tsv({"add", "fan" + std::to_string(i), "n1"});
  EXPECT_EQ(Json({"jobs"}).size(), 1);
  Tsv({"add", "the hundredth", "n1"});
  ASSERT_TRUE(Eventually([&] { return Json({"stats"})["auto_model"] == 3; }));
}

TEST_F(ModelsTest, EvaluatesByReplayOnTheUsersOwnLinksAndOpensWithAVerdict) {
  const std::vector<NamedEdit> links = PlantedLinks({.timed = true});
  std::array<std::string, 2> files;
  files.fill("source,target,time\n");
  for (size_t i = 0; i < links.size(); ++i)
    files[i < 3600 ? 0 : 1] +=
        fmt::format("{},{},{}\n", links[i].source, links[i].target, links[i].time);
  Tsv({"import", "-"}, files[0]);
  const std::string page = folder_.path() / "report.html";
  const Outcome outcome = Linkrec(
      {"evaluate", "--scorer", "auto,pi,popularity", "--test", "-", "--report", page}, files[1]);
  EXPECT_THAT(outcome.err, testing::ContainsRegex(
                               "A user's next follow was in the top 10 of auto [0-9.]+% \\("));
  EXPECT_THAT(outcome.err, testing::ContainsRegex("best formula, pi, .*: auto is clearly better"));
  EXPECT_THAT(outcome.err,
              testing::ContainsRegex("your [0-9]+ test links were hidden, and replayed in"));
  const std::string html = ReadFile(page);
  EXPECT_LT(html.find("most followed accounts"), html.find("<table>"));
  EXPECT_THAT(Linkrec({"evaluate", "--test", "-"}, "a,a\n").err, HasSubstr("has no links"));
}

TEST_F(ModelsTest, SaysWhatAttributesAdd) {
  ImportPlanted();
  std::string users = "id,club&co\n";
  for (int i = 0; i < Planted().nodes; ++i)
    users += fmt::format("n{},c{}\n", i, i % Planted().communities);
  Tsv({"attributes", "import", "-"}, users);
  EXPECT_EQ(Json({"train", "--sweeps", "2"})["attributes"], R"(["club&co"])"_json);
  EXPECT_THAT(Linkrec({"models"}).out, HasSubstr("club&co\n"));

  const std::string page = folder_.path() / "report.html";
  const Outcome outcome =
      Linkrec({"--format", "json", "evaluate", "--scorer", "auto", "--report", page});
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("Newcomers without links"),
                                          HasSubstr("All attributes together changed")));
  EXPECT_THAT(ReadFile(page), HasSubstr("club&amp;co"));
  const auto row = nlohmann::json::parse(outcome.out)[0];
  EXPECT_GT(row["newcomer_precision"], row["newcomer_popular_precision"]);
  EXPECT_EQ(row["attribute_gains"][1]["attribute"], "club&co");
  EXPECT_EQ(Json({"evaluate", "--scorer", "auto", "--skip-attribute-gains"})[0]["attribute_gains"],
            nullptr);
}

TEST_F(ModelsTest, EvaluatesAndDescribes) {
  ImportPlanted();
  const std::string page = folder_.path() / "report.html";
  const auto rows = Json({"evaluate", "--scorer", "auto,pi", "--sweeps", "20", "--report", page});
  ASSERT_EQ(rows.size(), 4);
  EXPECT_GT(rows[0]["recall"], rows[1]["recall"]);
  EXPECT_EQ(rows[2]["follow_backs"], false);
  EXPECT_THAT(ReadFile(page),
              testing::AllOf(HasSubstr("<polyline"), HasSubstr("promised probability"),
                             testing::Not(HasSubstr("nan"))));
  EXPECT_EQ(Json({"stats"})["auto_model"], nullptr);
  EXPECT_GT(Json({"evaluate", "--folds", "3", "--auc-only", "--scorer", "pi"})[0]["auc"], 0.7);
  EXPECT_EQ(Json({"train", "orfp", "--tune", "--sweeps", "2"})["version"], 1);

  Tsv({"--graph", "small", "import", "-"}, "j,k\nk,i\nj,i\n");
  EXPECT_THAT(Tsv({"--graph", "small", "describe"}),
              testing::AllOf(HasSubstr("density\tlinks\t3\t0.5\t"),
                             HasSubstr("transitivity_3\tj->k k->i\t1\t1\tfalse")));
}

}  // namespace
}  // namespace linkrec
