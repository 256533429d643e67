#include "core/graph/catalog.h"
#include "gtest/gtest.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

using Link = std::tuple<NodeId, NodeId, Time>;

class PublicGraphTest : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Undirected, PublicGraphTest, testing::Bool());

void ExpectPublicPartOf(const Graph& stored, const Graph& found) {
  ASSERT_EQ(found.node_count(), stored.node_count());
  std::vector<Link> expected;
  std::vector<std::vector<NodeId>> followers(stored.node_count());
  stored.ForEachLink([&](NodeId source, NodeId target, Time time) {
    if (stored.IsHidden(source) || (stored.undirected() && stored.IsHidden(target))) return true;
    expected.emplace_back(source, target, time);
    followers[target].push_back(source);
    if (stored.undirected()) followers[source].push_back(target);
    return true;
  });
  std::vector<Link> links;
  found.ForEachLink([&](NodeId source, NodeId target, Time time) {
    links.emplace_back(source, target, time);
    return true;
  });
  EXPECT_TRUE(links == expected);
  EXPECT_EQ(found.link_count(), expected.size());

  std::vector<NodeId> visible;
  for (NodeId node = 0; node < stored.node_count(); ++node) {
    std::vector<NodeId> buffer;
    std::ranges::sort(followers[node]);
    ASSERT_TRUE(std::ranges::equal(found.In(node).Flatten(buffer), followers[node])) << node;
    ASSERT_EQ(found.InDegree(node), followers[node].size());
    if (stored.IsVisible(node)) visible.push_back(node);
  }
  std::ranges::sort(visible, {}, [&](NodeId node) {
    return std::pair(-static_cast<int>(followers[node].size()), stored.Name(node));
  });
  std::vector<NodeId> listed;
  found.ForEachByPopularity([&](NodeId node) {
    listed.push_back(node);
    return true;
  });
  EXPECT_TRUE(listed == visible);
}

TEST_P(PublicGraphTest, FollowsEveryKindOfChangeAndListsOnlyTheVisible) {
  std::mt19937 random(3);
  const auto any_node = [&] {
    return random() % 8 == 0 ? "n" + std::to_string(random() % 2500)
                             : "n" + std::to_string(random() % 12);
  };
  Catalog before;
  for (int step = 0; step < 200 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    auto graph = step == 0 ? std::make_shared<Graph>(GetParam())
                           : std::make_shared<Graph>(*before.graphs["g"].graph);
    graph->Apply(BatchOf(RandomEdits(random, step % 50 == 0 ? 9000 : random() % 30, 2400, 0.3)));
    for (uint32_t i = random() % 3; i > 0; --i) {
      graph->Apply(
          std::vector<RuleEdit>{{RuleKind::kHidden, any_node(), "", kNoTime, random() % 2 == 0}});
    }
    if (step % 25 == 24) graph->DeleteNodes({any_node()});
    Catalog after{.graphs = {{"g", {1, graph}}}};
    DerivePublicGraphs(before, after);
    ExpectPublicPartOf(*graph, *after.graphs["g"].public_graph);
    before = after;
  }
}

}  // namespace
}  // namespace linkrec
