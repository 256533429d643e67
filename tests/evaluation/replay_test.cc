#include "core/evaluation/replay.h"

#include <cmath>

#include "core/evaluation/recalls.h"
#include "core/evaluation/trial.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

using testing::ElementsAre;

Time TimeOf(const Graph& graph, NodePair link) { return *graph.Out(link.source).Find(link.target); }

TEST(Replay, EachStepSeesExactlyTheLinksThatAreOlderThanAllOfItsOwn) {
  for (const bool undirected : {false, true}) {
    std::vector<NamedEdit> links = PlantedLinks({.timed = true});
    for (NamedEdit& link : links) link.time /= 600;
    const Graph graph = GraphOf(links, undirected);
    const Replay replay = Replay::Since(graph, links[2000].time);
    ASSERT_GT(replay.size(), 100);
    uint64_t expected_links = 0;
    ASSERT_OK(replay.Run(7, [&](size_t step, const std::shared_ptr<const Split>& split) {
      EXPECT_TRUE(step == 7 || split->known.link_count() == expected_links);
      expected_links = split->known.link_count() + split->hidden.size();
      const Time first = TimeOf(graph, split->hidden.front());
      graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
        EXPECT_EQ(split->known.HasLink(source, target), time < first);
        return true;
      });
      return absl::OkStatus();
    }));
    EXPECT_EQ(expected_links, graph.link_count());
  }
}

// Returns the hidden links of each moment, and after a bar the links that are known then.
std::vector<std::string> MomentsOf(const Trial& trial) {
  const Graph& graph = trial.whole();
  std::vector<std::string> moments;
  EXPECT_OK(trial.ForEachMoment([&](size_t, const std::shared_ptr<const Split>& split) {
    std::string& text = moments.emplace_back();
    const auto append = [&](NodeId source, NodeId target, Time = kNoTime) {
      text += fmt::format("{}{} ", graph.Name(source), graph.Name(target));
      return true;
    };
    for (const auto& [source, target] : split->hidden) append(source, target);
    text += "| ";
    split->known.ForEachLink(append);
    return absl::OkStatus();
  }));
  return moments;
}

TEST(Trial, TheCallersLinksAreHiddenAndSoIsAllThatCameAfterThem) {
  const Graph graph = GraphOf({{"a", "b", 1}, {"b", "c", 2}, {"c", "a", 5}, {"a", "c", 9}});
  const Batch timed = BatchOf({{"a", "c", 3}, {"b", "d", 7}, {"b", "d", 8}});
  EXPECT_THAT(MomentsOf(Trial::OfLinks(graph, timed, /*frozen=*/false)),
              ElementsAre("ac | ab bc ", "| ab ac bc ", "bd | ab ac bc ca "));
  EXPECT_THAT(MomentsOf(Trial::OfLinks(graph, timed, /*frozen=*/true)),
              ElementsAre("ac bd | ab bc "));
  EXPECT_THAT(MomentsOf(Trial::OfLinks(graph, BatchOf({{"a", "c", 3}, {"b", "d"}}), false)),
              ElementsAre("ac bd | ab bc ca "));
}

TEST(Trial, TheNewestTenthIsReplayedOnlyWhereTimesTellItApart) {
  std::vector<NamedEdit> links = PlantedLinks({.timed = true});
  EXPECT_NEAR(Trial::OfTenth(GraphOf(links), 1, /*frozen=*/false).replay_steps(), 100, 10);
  EXPECT_EQ(Trial::OfTenth(GraphOf(links), 1, /*frozen=*/true).replay_steps(), 0);
  for (NamedEdit& link : links) link.time = 1'700'000'000;
  EXPECT_FALSE(Trial::OfTenth(GraphOf(links), 1, /*frozen=*/false).by_time());
}

TEST(Recalls, TheIntervalHoldsTheTruthNineteenTimesInTwentyThoughUsersReturn) {
  Random random{1};
  int held = 0;
  for (int run = 0; run < 1000; ++run) {
    Recalls recalls;
    for (NodeId user = 0; user < 200; ++user) {
      const double chance = random() % 2 == 0 ? 0.05 : 0.75;
      for (uint64_t i = random.Below(10); i > 0; --i)
        recalls.lists.push_back({user, random.Uniform() < chance ? 1.0F : 0.0F});
    }
    held += std::abs(recalls.Mean() - 0.4) <= recalls.Margin() ? 1 : 0;
  }
  EXPECT_NEAR(held, 950, 25);
}

}  // namespace
}  // namespace linkrec
