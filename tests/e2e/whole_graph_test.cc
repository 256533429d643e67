// The commands that print something for every node: `recommend --all` and `models export`.

#include <algorithm>
#include <csignal>
#include <numeric>

#include "fmt/format.h"
#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

class WholeGraphTest : public ProgramsTest {
 protected:
  void ImportPlanted(const Planted& planted = {}) {
    std::string file;
    for (const NamedEdit& link : PlantedLinks(planted))
      file += link.source + '\t' + link.target + '\n';
    Tsv({"import", "-"}, file);
  }

  nlohmann::json Json(Words words) {
    words.insert(words.begin(), {"--format", "json"});
    const Outcome outcome = Linkrec(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }

  // Returns the words that run a script, in which `linkrec` talks to the server.
  Words Script(const std::string& script) const {
    return {"bash", "-o", "pipefail", "-c",
            fmt::format(R"(linkrec() {{ "{}" --server {} "$@"; }}; {})", PathOf("linkrec"),
                        address_, script)};
  }

  // Counts the lines of some megabytes of lists, but reads none until the server has ended the
  // call.
  Outcome CountLinesLate(const std::filesystem::path& temporary) {
    Stop(SIGTERM);
    Start({"--no-auto-train", "--stream-timeout", "1", "--log-level", "debug"});
    const std::filesystem::path go = folder_.path() / "go";
    Process pipe(
        Script(fmt::format("TMPDIR='{}' linkrec --format tsv recommend --all -L 500 | "
                           "{{ until [[ -e '{}' ]]; do sleep 0.05; done; wc -l; }}",
                           temporary.string(), go.string())));
    server_->AwaitLog("RecommendAll from");
    folder_.Write("go", "");
    return pipe.Wait();
  }
};

TEST_F(WholeGraphTest, AllPrintsWhatAFileOfAllUsersDoes) {
  ImportPlanted();
  Tsv({"attributes", "import", "-"},
      "node\tattribute\tvalue\nn1\tlanguage\tde\nn2\tlanguage\tde\nloner\tlanguage\ten\n");
  std::string users;
  for (const auto& row : Json({"recommend", "--all", "-L", "1"}))
    users += row["node"].get<std::string>() + '\n';
  EXPECT_EQ(std::ranges::count(users, '\n'), Json({"stats"})["nodes"]);
  EXPECT_THAT(users, HasSubstr("loner"));
  for (const Words& flags : {Words{"--format", "tsv", "--small-share", "0.2"},
                             Words{"--format", "json", "-L", "20", "--scorer", "jaccard"},
                             Words{"--where", "language=de"}}) {
    const auto run = [&](Words words) {
      words.insert(words.end(), flags.begin(), flags.end());
      return Linkrec(words, users);
    };
    const Outcome all = run({"recommend", "--all"});
    const Outcome listed = run({"recommend", "--from-file", "-"});
    EXPECT_EQ(all.status, 0);
    EXPECT_TRUE(all.out == listed.out) << testing::PrintToString(flags);
    EXPECT_THAT(listed.err, testing::EndsWith(all.err));
  }
  EXPECT_THAT(Linkrec({"recommend", "--all", "n1"}).err, HasSubstr("either nodes or"));
  EXPECT_THAT(Linkrec({"recommend", "--all", "--seed", "n1"}).err, HasSubstr("go with one node"));
}

TEST_F(WholeGraphTest, OnlyListsThatWereWrittenAreRecorded) {
  ImportPlanted();
  const Outcome full = Process(Script("linkrec recommend --all --record > /dev/full")).Wait();
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write the output"));
  EXPECT_EQ(Json({"results"})["shown"], 0);

  const auto rows = Json({"recommend", "--all", "--record", "--screen", "mail", "--list-token"});
  EXPECT_TRUE(rows[0]["list_token"].is_string());
  const auto results = Json({"results"});
  EXPECT_EQ(results["shown"], rows.size());
  EXPECT_EQ(results["by_screen"][0]["name"], "mail");
}

TEST_F(WholeGraphTest, AnOutputThatStandsStillGetsEveryList) {
  ImportPlanted({.nodes = 2000, .links = 10'000});
  const int users = Json({"stats"})["nodes"];
  const Outcome outcome = CountLinesLate(folder_.path());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(std::stoi(outcome.out), 500 * users + 1);
}

TEST_F(WholeGraphTest, AStreamThatIsCutOffSaysSo) {
  ImportPlanted({.nodes = 4000, .links = 20'000});
  const Outcome outcome = CountLinesLate(folder_.path() / "missing");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("stopped after"), HasSubstr("set TMPDIR")));
}

TEST_F(WholeGraphTest, PredictCanBeRecomputedFromTheExportedModel) {
  ImportPlanted();
  EXPECT_THAT(Linkrec({"models", "export"}).err, HasSubstr("no ORFP model"));
  Tsv({"train", "orfp", "--dim", "4", "--sweeps", "10"});
  EXPECT_THAT(
      Linkrec({"models", "export", "1"}).out,
      testing::StartsWith("node\tposition\tsource_vector\ttarget_vector\tmodel_version\tbeta\n"));
  EXPECT_THAT(Linkrec({"models", "export", "0"}).err, HasSubstr("no stored model 0"));

  const auto rows = Json({"models", "export"});
  std::string pairs;
  std::vector<double> scores;
  for (size_t i = 1; i < rows.size(); ++i) {
    EXPECT_EQ(rows[i]["position"].size(), 4);
    pairs +=
        rows[i - 1]["node"].get<std::string>() + '\t' + rows[i]["node"].get<std::string>() + '\n';
    const auto source = rows[i - 1]["source_vector"].get<std::vector<double>>();
    const auto target = rows[i]["target_vector"].get<std::vector<double>>();
    scores.push_back(std::inner_product(source.begin(), source.end(), target.begin(), 0.0));
  }
  const auto served =
      Json({"predict", "--scorer", "orfp", "--from-file", folder_.Write("pairs", pairs)});
  ASSERT_EQ(served.size(), Json({"stats"})["nodes"].get<size_t>() - 1);
  for (size_t i = 0; i < scores.size(); ++i)
    EXPECT_NEAR(served[i]["score"].get<double>(), scores[i], 1e-4);
}

}  // namespace
}  // namespace linkrec
