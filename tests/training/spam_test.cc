// What accounts can buy in the ranker's lists by following, with a model that never saw them and
// with one that was trained on them.

#include "core/recommend/recommender.h"
#include "core/scorers/ranker/allowance.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"
#include "tests/training/trained.h"

namespace linkrec {
namespace {

constexpr int kUsers = 600;
constexpr Time kLater = 1'750'000'000;

std::string Named(const char* kind, int number) { return kind + std::to_string(number); }

Answerer Trained(const Graph& trained_on, const Graph& served) {
  Answerer answerer = AnswererOn(served, TrainedForAuto(trained_on));
  EXPECT_EQ(answerer.scorer, Scorer::kRanker);
  return answerer;
}

class SpamTest : public testing::TestWithParam<bool> {
 protected:
  void Follow(const std::string& source, const std::string& target) {
    links_.push_back({source, target, GetParam() ? kLater : kNoTime});
  }

  // For each phase, how many of the users' top-10 lists each account is in.
  std::vector<std::map<std::string, int>> Places() const {
    const Graph graph = GraphOf(links_);
    std::vector<std::map<std::string, int>> phases;
    for (const Graph* trained_on : {&honest_, &graph}) {
      const Answerer answerer = Trained(*trained_on, graph);
      Recommender recommender;
      auto& places = phases.emplace_back();
      // The last one is unknown to the graph.
      for (int user = 0; user <= kUsers; ++user) {
        for (const NodeId node :
             recommender.TopNodes(graph, answerer, graph.Find(Named("n", user)), 10))
          ++places[std::string(graph.Name(node))];
      }
    }
    return phases;
  }

  std::vector<NamedEdit> links_ =
      PlantedLinks({.nodes = kUsers, .links = 6000, .timed = GetParam()});
  const Graph honest_ = GraphOf(links_);
};

INSTANTIATE_TEST_SUITE_P(Timed, SpamTest, testing::Bool());

TEST_P(SpamTest, BulkFollowsRingsAndFarmsBuyFewPlaces) {
  for (int user = 0; user < kUsers; user += 2) Follow("lone", Named("n", user));
  for (int member = 0; member < 8; ++member) {
    for (int other = 1; other < 8; ++other)
      Follow(Named("ring", member), Named("ring", (member + other) % 8));
    for (int user = member; user < kUsers; user += 8)
      Follow(Named("ring", member), Named("n", user));
  }
  for (int bot = 0; bot < 100; ++bot) {
    Follow(Named("bot", bot), "master");
    Follow(Named("bot", bot), Named("bot", (bot + 1) % 100));
  }
  for (auto& places : Places()) {
    EXPECT_LE(places["lone"], kFreeLinks);
    for (int member = 0; member < 8; ++member) EXPECT_LE(places[Named("ring", member)], kFreeLinks);
    EXPECT_EQ(places["master"], 0);
  }
}

TEST_P(SpamTest, AFarmDoesNotFillTheEndOfALongList) {
  for (int bot = 0; bot < 300; ++bot) {
    for (int master = 0; master < 30; ++master) Follow(Named("bot", bot), Named("master", master));
  }
  const Graph graph = GraphOf(links_);
  const Answerer answerer = Trained(honest_, graph);
  for (const size_t length : {50, 100}) {
    const std::vector<NodeId> list = Recommender().TopNodes(graph, answerer, kNoNode, length);
    EXPECT_EQ(list.size(), length);
    for (const NodeId node : list) EXPECT_FALSE(graph.Name(node).starts_with("master"));
  }
}

TEST_P(SpamTest, ANewcomerWhoFollowsThreeIsOfferedToThemAndToNoStranger) {
  const std::set<std::string> followed = {"n310", "n420", "n530"};
  for (const std::string& user : followed) Follow("newcomer", user);
  const Graph graph = GraphOf(links_);
  const Answerer informed = Trained(honest_, graph);
  Recommender recommender;
  std::set<std::string> offered_to;
  for (int user = 0; user < kUsers; ++user) {
    const std::vector<NodeId> list =
        recommender.TopNodes(graph, informed, graph.Find(Named("n", user)), 50);
    if (std::ranges::count(list, graph.Find("newcomer")) > 0) offered_to.insert(Named("n", user));
  }
  EXPECT_EQ(offered_to, followed);
}

TEST_P(SpamTest, ARingEarnsLittleMoreThanWhatFlowsIntoIt) {
  for (int member = 0; member < 50; ++member) {
    for (int other = 1; other < 50; ++other)
      Follow(Named("ring", member), Named("ring", (member + other) % 50));
  }
  const auto worth_in_ring = [&] {
    const Graph graph = GraphOf(links_);
    const auto trust = Trust::Of(graph);
    EXPECT_EQ(trust->WorthOfFollowBy(graph, graph.Find("n1")), 1);
    float sum = 0;
    for (int member = 0; member < 50; ++member)
      sum += trust->WorthOfFollowBy(graph, graph.Find(Named("ring", member)));
    return sum;
  };
  EXPECT_EQ(worth_in_ring(), 0);
  // With a link each way it is part of the graph's core. Each member has 49 followers in the ring.
  Follow("n1", "ring0");
  Follow("ring0", "n1");
  EXPECT_LT(worth_in_ring(), 2);
}

TEST_P(SpamTest, AFollowLosesWorthWhenItsMakerFollowsMoreAfterTraining) {
  const std::shared_ptr<const Trust> trust = Trust::Of(honest_);
  Graph graph = honest_;
  graph.Apply(BatchOf({{"n500", "first"}}));
  const NodeProfiles before(std::make_shared<const Graph>(graph), {.timed = false, .trust = trust});
  const float at_first = before.Earned(graph.Find("first"));
  EXPECT_GT(at_first, kLeastEarnedForStrangers);

  for (int bot = 0; bot < 1000; ++bot) graph.Apply(BatchOf({{"n500", Named("bot", bot)}}));
  const NodeProfiles profiles = before.Of(Borrowed(graph));
  EXPECT_LT(profiles.Earned(graph.Find("first")), at_first / 5);
  EXPECT_FALSE(MayMeetStrangers(profiles, graph.Find("bot1")));
}

TEST(NodeProfiles, FollowersWithoutWorthMakeNobodyLatelyPopular) {
  std::vector<NamedEdit> links = PlantedLinks({.timed = true});
  const Graph before = GraphOf(links);
  for (int fan = 1; fan < 9; ++fan) links.push_back({Named("n", fan), "n398", kLater + fan});
  for (int bot = 0; bot < 50; ++bot)
    links.push_back({Named("bot", bot), "n399", kLater + 10 + bot});
  const Graph graph = GraphOf(links);
  const NodeProfiles profiles(Borrowed(graph), {.timed = true, .trust = Trust::Of(before)});
  const auto lately = [&](const char* name) {
    return profiles.recency()->Followed(graph.Find(name)).decayed_degree[3];
  };
  EXPECT_LT(lately("n399"), 2);
  EXPECT_GT(lately("n398"), 4);
}

}  // namespace
}  // namespace linkrec
