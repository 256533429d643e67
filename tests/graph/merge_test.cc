#include "gmock/gmock.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

using testing::ElementsAre;

std::optional<Time> RuleOf(const Graph& graph, RuleKind kind, const char* node, const char* other) {
  return graph.rules(kind).From(graph.Find(node)).Find(graph.Find(other));
}

TEST(Merge, GivesTheLinksThatRenamingWouldWithoutSelfLinks) {
  for (const bool undirected : {false, true}) {
    std::mt19937 random(3);
    const std::vector<NamedEdit> edits = RandomEdits(random, 600, 30, 0);
    Graph graph = GraphOf(edits, undirected);
    NaiveGraph twin{undirected};
    twin.Apply(edits);
    NaiveGraph expected{undirected};
    std::vector<NamedEdit> kept;
    std::vector<NamedEdit> moved;
    for (const auto& [link, time] : twin.links) {
      const auto renamed = [](const std::string& name) { return name == "n2" ? "n5" : name; };
      const NamedEdit edit{renamed(link.first), renamed(link.second), time};
      if (edit.source != edit.target)
        (link == std::pair(edit.source, edit.target) ? kept : moved).push_back(edit);
    }
    expected.Apply(kept);
    const uint64_t gained = expected.Apply(moved).added;

    EXPECT_EQ(graph.Merge("n2", "n5").added, gained);
    EXPECT_GT(gained, 0);
    EXPECT_EQ(graph.Find("n2"), kNoNode);
    EXPECT_EQ(graph.link_count(), expected.links.size() / (undirected ? 2 : 1));
    for (const auto& [link, time] : expected.links)
      EXPECT_EQ(graph.Out(graph.Find(link.first)).Find(graph.Find(link.second)), time);
  }
}

TEST(Merge, MovesRulesInBothDirectionsAndKeepsTheStricter) {
  Graph graph = GraphOf({{"old", "a"}, {"new", "b"}});
  graph.Apply(
      std::vector<AttributeEdit>{{"old", {{"domain", {}, {"one"}}, {"language", {}, {"de"}}}},
                                 {"new", {{"domain", {}, {"two"}}}}});
  graph.Apply(std::vector<RuleEdit>{
      {RuleKind::kBlocked, "enemy", "old"},
      {RuleKind::kMuted, "old", "loud"},
      {RuleKind::kBlocked, "old", "new"},
      {RuleKind::kDismissed, "old", "x", 100},
      {RuleKind::kDismissed, "new", "x", 200},
      {RuleKind::kDismissed, "old", "y"},
      {RuleKind::kDismissed, "new", "y", 200},
      {RuleKind::kRequested, "new", "a"},
      {RuleKind::kRequested, "old", "b"},
      {RuleKind::kUnfollowed, "old", "b"},
      {RuleKind::kPrivateFollows, "old"},
      {.kind = RuleKind::kHidden, .node = "old", .text = "suspended"},
      {RuleKind::kHidden, "new"},
      {.kind = RuleKind::kBlockedValue, .node = "old", .text = "bad", .attribute = "domain"}});
  graph.Merge("old", "new");

  const NodeId heir = graph.Find("new");
  EXPECT_TRUE(RuleOf(graph, RuleKind::kBlocked, "enemy", "new"));
  EXPECT_EQ(graph.rules(RuleKind::kBlocked).size(), 1);
  EXPECT_TRUE(RuleOf(graph, RuleKind::kMuted, "new", "loud"));
  EXPECT_EQ(RuleOf(graph, RuleKind::kDismissed, "new", "x"), 200);
  EXPECT_EQ(RuleOf(graph, RuleKind::kDismissed, "new", "y"), kNoTime);
  EXPECT_EQ(graph.rules(RuleKind::kRequested).size(), 0) << "both are followed now";
  EXPECT_EQ(graph.rules(RuleKind::kUnfollowed).size(), 0);
  EXPECT_THAT(graph.ReasonsForHiding(heir), ElementsAre("", "suspended"));
  EXPECT_NE(graph.names().Flags(heir) & NameTable::kPrivateFollows, 0);
  const Attribute& domain = *graph.attributes().Find("domain");
  EXPECT_THAT(domain.blocked.TextsOf(heir), ElementsAre("bad"));
  EXPECT_THAT(domain.texts.TextsOf(heir), ElementsAre("two"));
  EXPECT_EQ(domain.texts.Find("one"), kNoText);
  EXPECT_THAT(graph.attributes().Find("language")->texts.TextsOf(heir), ElementsAre("de"));
}

TEST(Merge, IntoANewIdMakesThatAMemberOnlyIfTheOldOneWas) {
  Graph graph = GraphOf({{"a", "old"}, {"b", "old"}});
  graph.Apply(std::vector<RuleEdit>{{RuleKind::kBlocked, "a", "ghost"}});
  graph.Merge("old", "new");
  graph.Merge("ghost", "spirit");
  EXPECT_EQ(graph.FindMember("spirit"), kNoNode);
  EXPECT_TRUE(RuleOf(graph, RuleKind::kBlocked, "a", "spirit"));
  std::vector<std::string_view> order;
  graph.ForEachByPopularity([&](NodeId node) {
    order.push_back(graph.Name(node));
    return true;
  });
  EXPECT_THAT(order, ElementsAre("new", "a", "b"));
}

}  // namespace
}  // namespace linkrec
