// The ranker's sense of time, against naive twins.

#include "core/scorers/ranker/recency.h"

#include <algorithm>
#include <cmath>

#include "core/scorers/ranker/profile_tracker.h"
#include "gmock/gmock.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

using Links = std::vector<std::tuple<Time, NodeId, NodeId>>;

// Returns the list's links that are later than `after`.
Links LinksOf(const TimeList& list, Time after = kNoTime) {
  Links links;
  for (size_t rank = 0; rank < list.size() && list[rank].time > after; ++rank)
    links.emplace_back(list[rank].time, list[rank].source, list[rank].target);
  return links;
}

Links NewestFirst(const Graph& graph) {
  Links links;
  graph.ForEachLink([&](NodeId source, NodeId target, Time time) {
    links.emplace_back(time, source, target);
    return true;
  });
  std::ranges::sort(links, std::greater());
  return links;
}

// Most added links are the newest so far and some share a time; the others are old or have none.
std::vector<NamedEdit> LiveEdits(std::mt19937& random, int count, double removal_share, Time& now) {
  std::vector<NamedEdit> edits = RandomEdits(random, count, 300, removal_share);
  for (NamedEdit& edit : edits) {
    if (edit.time == LinkEdit::kRemoval) continue;
    const unsigned kind = random() % 10;
    now += random() % 2;
    edit.time = kind == 0 ? kNoTime : now - (kind == 1 ? random() % 2000 : 0);
  }
  return edits;
}

TEST(TimeList, AgreesWithASortedVectorAcrossItsPieces) {
  std::mt19937 random(1);
  TimeList list;
  std::vector<LinkEdit> expected;
  NodeId next = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<LinkEdit> removed;
    std::ranges::sample(expected, std::back_inserter(removed),
                        round % 8 == 7 ? expected.size() - round / 20 : random() % 50, random);
    std::vector<LinkEdit> added(round % 8 == 7 ? 0 : random() % TimeList::kLongestPiece);
    for (LinkEdit& link : added) link = {next++, 0, static_cast<Time>(random() % 5000)};
    std::ranges::sort(added, NewerFirst);
    const TimeList before = list;
    const Links links_before = LinksOf(before);
    list = list.With(removed, added);

    std::erase_if(expected, [&](const LinkEdit& link) {
      return std::ranges::binary_search(removed, link, NewerFirst);
    });
    expected.insert(expected.end(), added.begin(), added.end());
    std::ranges::sort(expected, NewerFirst);
    ASSERT_EQ(list.size(), expected.size());
    for (size_t rank = 0; rank < expected.size(); ++rank)
      ASSERT_EQ(list[rank].source, expected[rank].source);
    ASSERT_EQ(LinksOf(before), links_before);
  }
}

TEST(RecentLinks, HoldTheirWindowThroughGrowthAndRemovals) {
  constexpr size_t kWindow = 200;
  for (const bool undirected : {false, true}) {
    std::mt19937 random(2);
    Time now = 5000;
    Graph graph(undirected);
    RecentLinks recent(graph, kWindow);
    for (int round = 0; round < 60; ++round) {
      const Graph before = graph;
      graph.Apply(BatchOf(LiveEdits(random, 150, 0.1, now)));
      // Now and then more of the newest links go than were kept in reserve.
      std::vector<LinkEdit> removals;
      for (const auto& [time, source, target] : NewestFirst(graph)) {
        if (round % 15 == 14 && removals.size() < 3 * kWindow)
          removals.push_back(LinkEdit::Removal(source, target));
      }
      graph.Apply(removals);
      recent.Apply(graph, LinkChanges::Between(before, graph));

      Links all = NewestFirst(graph);
      ASSERT_EQ(recent.window(), std::min(kWindow, all.size()));
      for (size_t rank = 0; rank < recent.window(); ++rank)
        ASSERT_EQ(recent.TimeAt(rank), std::get<0>(all[rank]));
      ASSERT_LT(recent.all().size(), 3 * kWindow);
      const Time edge = recent.TimeAt(recent.window() - 1);
      std::erase_if(all, [&](const auto& link) { return std::get<0>(link) <= edge; });
      ASSERT_EQ(LinksOf(recent.all(), edge), all);
      for (NodeId node = 0; node < graph.node_count(); ++node) {
        Links out;
        Links in;
        for (const auto& [time, source, target] : all) {
          if (source == node) out.emplace_back(time, node, target);
          if (target == node) (undirected ? out : in).emplace_back(time, node, source);
        }
        std::ranges::sort(out, std::greater());
        ASSERT_EQ(LinksOf(recent.Out(node), edge), out);
        ASSERT_EQ(LinksOf(recent.In(node), edge), undirected ? out : in);
      }
    }
  }
}

TEST(LinkClock, AnAgeIsTheShareOfLinksThatAreAsNewWhateverTheUnitOfTime) {
  std::vector<NamedEdit> edits;
  edits.reserve(20'000);
  for (Time i = 0; i < 20'000; ++i) edits.push_back({std::to_string(i), "hub", i * i});
  const LinkClock clock{RecentLinks(GraphOf(edits))};
  for (Time count = 1; count <= 20'000; ++count) {
    const Time time = (20'000 - count) * (20'000 - count);
    ASSERT_NEAR(20'000 * clock.Age(time), count, count <= 32 ? 0.01 : 0.05 * count);
  }
  EXPECT_EQ(clock.Age(kNoTime), 1);

  const LinkClock coarse(RecentLinks(GraphOf(edits)), 100);
  EXPECT_FLOAT_EQ(coarse.Age(edits.back().time), 100.0 / 20'000);
  EXPECT_EQ(coarse.Age(edits[19'000].time), clock.Age(edits[19'000].time));
}

class RecencyTest : public testing::Test {
 protected:
  RecencyTest() {
    for (int i = 0; i < 1000; ++i)
      edits_.push_back({std::to_string(i), i < 900 ? "old" : "hot", i});
  }

  Activity Followed(const char* name) const {
    const Graph graph = GraphOf(edits_);
    return Recency(graph, nullptr, RecentLinks(graph)).Followed(graph.Find(name));
  }

  std::vector<NamedEdit> edits_;
};

TEST_F(RecencyTest, ADecayedDegreeIsNearTheSumOverAllLinks) {
  const Activity hot = Followed("hot");
  for (size_t i = 0; i < kDecayAges.size(); ++i) {
    double sum = 0;
    for (int count = 1; count <= 100; ++count) sum += std::exp(-count / 1000.0 / kDecayAges[i]);
    EXPECT_NEAR(hot.decayed_degree[i], sum, 0.1 * sum) << i;
  }
  EXPECT_FLOAT_EQ(hot.latest_age, 0.001);
  EXPECT_FLOAT_EQ(hot.second_latest_age, 0.002);
  EXPECT_NEAR(hot.first_age, 0.1, 0.005);
}

TEST_F(RecencyTest, ATableThatIsCopiedInWithOneTimeIsNoBurst) {
  for (int i = 0; i < 500; ++i) edits_.push_back({std::to_string(i), "copied", 2000});
  const Activity copied = Followed("copied");
  EXPECT_NEAR(copied.latest_age, 500.0 / 1500, 0.02);
  EXPECT_EQ(copied.decayed_degree[2], 0);

  edits_.push_back({"1", "live", 2001});
  const Graph graph = GraphOf(edits_);
  const Recency recency(graph, nullptr, RecentLinks(graph));
  EXPECT_THAT(recency.most_active()[2], testing::ElementsAre(graph.Find("live")));
}

TEST_F(RecencyTest, ALinkThatIsDatedFarAheadMakesNoOtherLookOld) {
  edits_.push_back({"1", "ahead", 200'000'000'000});
  EXPECT_FLOAT_EQ(Followed("hot").latest_age, 1.0 / 1001);
  EXPECT_EQ(Followed("ahead").latest_age, 1);
}

// Returns all that the profiles can tell.
std::vector<double> Everything(const NodeProfiles& profiles) {
  const Recency& recency = *profiles.recency();
  std::vector<double> all(profiles.most_followed().begin(), profiles.most_followed().end());
  for (const std::vector<NodeId>& nodes : recency.most_active())
    all.insert(all.end(), nodes.begin(), nodes.end());
  for (NodeId node = 0; node <= profiles.graph().node_count(); ++node) {
    all.insert(all.end(), {1.0 * profiles.Mutual(node), profiles.Earned(node)});
    for (const Activity& activity : {recency.Following(node), recency.Followed(node)}) {
      all.insert(all.end(), activity.decayed_degree.begin(), activity.decayed_degree.end());
      all.insert(all.end(), {activity.latest_age, activity.second_latest_age, activity.first_age});
    }
  }
  return all;
}

TEST(ProfileTracker, GivesEachStateTheProfilesThatAFreshStartWould) {
  for (const bool undirected : {false, true}) {
    std::mt19937 random(3);
    Time now = 5000;
    Graph whole = GraphOf(LiveEdits(random, 6000, 0, now), undirected);
    const std::shared_ptr<const Trust> trust = Trust::Of(whole);
    std::vector states = {std::make_shared<const Graph>(whole)};
    ProfileTracker tracker(NodeProfiles(states[0], {.timed = true, .trust = trust}));
    for (int round = 0; round < 80; ++round) {
      const Graph before = whole;
      const std::string someone = "n" + std::to_string(random() % 300);
      if (round % 5 == 1) whole.DeleteNodes({someone});
      if (round % 5 == 2) whole.Apply(std::vector<RuleEdit>{{RuleKind::kHidden, someone}});
      if (round % 5 == 3) whole.Apply(BatchOf({{"new" + std::to_string(round), someone, now}}));
      if (round % 5 != 2)
        whole.Apply(BatchOf(LiveEdits(random, round % 20 == 19 ? 3000 : 1 + round % 7, 0.3, now)));
      states.push_back(std::make_shared<const Graph>(whole.Public(before, *states.back())));
      tracker.Prepare(states.back());
      // A reader may have pinned an earlier state.
      const auto& asked = states[states.size() - 1 - random() % std::min<size_t>(states.size(), 3)];
      const std::shared_ptr<const NodeProfiles> profiles = tracker.Of(asked);
      ASSERT_EQ(&profiles->graph(), asked.get());
      ASSERT_EQ(Everything(*profiles),
                Everything(NodeProfiles(asked, {.timed = true, .trust = trust})))
          << round;
    }
  }
}

TEST(ProfileTracker, LeavesNoLargeChangeToAReaderOfEitherState) {
  std::mt19937 random(4);
  Time now = 5000;
  const auto before = std::make_shared<const Graph>(GraphOf(LiveEdits(random, 100, 0, now)));
  ProfileTracker tracker(NodeProfiles(before, {.timed = true}));
  const std::shared_ptr<const NodeProfiles> first = tracker.Of(before);
  const auto after = std::make_shared<Graph>(*before);
  after->Apply(BatchOf(LiveEdits(random, 5000, 0, now)));
  tracker.Prepare(after);
  // The prepared profiles hold the graph.
  EXPECT_EQ(after.use_count(), 2);
  EXPECT_EQ(tracker.Of(before), first);
  const std::shared_ptr<const NodeProfiles> second = tracker.Of(after);
  EXPECT_EQ(tracker.Of(after), second);
  EXPECT_EQ(after.use_count(), 2);
}

}  // namespace
}  // namespace linkrec
