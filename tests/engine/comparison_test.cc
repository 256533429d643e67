// Makes a graph equal to a snapshot while writes go on, and compares it with plain sets.

#include "core/engine/comparison.h"

#include <map>
#include <set>

#include "core/base/random.h"
#include "core/engine/joint_command.h"
#include "core/engine/journal_entries.h"
#include "tests/engine/engine_fixture.h"

namespace linkrec {
namespace {

// An item is a kind, a node, and another node or a text. Only an attribute has a value.
enum class Kind { kLink, kBlock, kHiding, kAttribute };
using Key = std::tuple<Kind, std::string, std::string>;
using Items = std::map<Key, std::string>;

class ComparisonTest : public EngineFixture, public testing::WithParamInterface<bool> {
 protected:
  static Key Normal(Key key) {
    auto& [kind, node, other] = key;
    if (kind == Kind::kLink && GetParam() && other < node) std::swap(node, other);
    return key;
  }

  Key RandomKey() {
    const uint64_t node = random_.Below(7);
    const auto kind = static_cast<Kind>(random_.Below(4));
    const uint64_t other =
        kind < Kind::kHiding ? (node + 1 + random_.Below(6)) % 7 : random_.Below(2);
    return {kind, std::to_string(node), std::to_string(other)};
  }

  static RuleEdit RuleOf(const Key& key, bool undo) {
    const auto& [kind, node, other] = key;
    if (kind == Kind::kBlock) return {RuleKind::kBlocked, node, other, kNoTime, undo};
    return {.kind = RuleKind::kHidden, .node = node, .undo = undo, .text = other};
  }

  // Sets or removes random items, both in the graph and in `items`.
  void WriteSome(int count, Items& items) {
    while (count-- > 0) {
      const Key key = RandomKey();
      const auto& [kind, node, other] = key;
      const bool removes = random_.Below(3) == 0;
      const std::string value = kind == Kind::kAttribute ? std::to_string(random_.Below(3)) : "";
      items[Normal(key)] = value;
      if (removes) items.erase(Normal(key));
      if (kind == Kind::kLink) {
        ASSERT_OK(Edit({{node, other, removes ? LinkEdit::kUnfollow : kNoTime}}));
      } else if (kind == Kind::kAttribute) {
        AttributeValues values{other};
        if (!removes) values.texts = {value};
        ASSERT_OK(engine_->Write(EditAttributesCommand("g", {{node, {values}}})));
      } else {
        ASSERT_OK(engine_->Write(EditRulesCommand("g", {RuleOf(key, removes)})));
      }
    }
  }

  static Wanted WantedOf(const Items& items) {
    Wanted wanted{{true, {{RuleKind::kBlocked}, {RuleKind::kHidden}}, {{"0"}, {"1"}}}};
    for (const auto& [key, value] : items) {
      const auto& [kind, node, other] = key;
      if (kind == Kind::kAttribute) {
        wanted.attributes.push_back({node, {{other, {}, {value, value}}}});
      } else if (kind != Kind::kLink) {
        wanted.rules.insert(wanted.rules.end(), 2, RuleOf(key, false));
      } else {
        wanted.links.Add(node, other);
        GetParam() ? wanted.links.Add(other, node) : wanted.links.Add(node, other);
      }
    }
    return wanted;
  }

  Items ItemsOfGraph() {
    const View view = Pin();
    const Graph& graph = *view.graph;
    Items items;
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      const auto add = [&](Kind kind, std::string_view other) -> std::string& {
        return items[Normal({kind, std::string(graph.Name(node)), std::string(other)})];
      };
      graph.Out(node).ForEach([&](NodeId other) { add(Kind::kLink, graph.Name(other)); });
      graph.rules(RuleKind::kBlocked).From(node).ForEach([&](NodeId other) {
        add(Kind::kBlock, graph.Name(other));
      });
      for (const std::string& reason : graph.ReasonsForHiding(node)) add(Kind::kHiding, reason);
      for (const AttributeValues& values : graph.attributes().Of(node))
        add(Kind::kAttribute, values.attribute) = values.texts.at(0);
    }
    return items;
  }

  Random random_{3};
};

TEST_P(ComparisonTest, GivesTheSnapshotWithAllLaterWrites) {
  ASSERT_OK(engine_->Write(CreateGraphCommand("g", GetParam())));
  for (int round = 0; round < 30; ++round) {
    Items drifted;
    WriteSome(10, drifted);
    Items expected;
    for (int i = 0; i < 40; ++i) {
      const Key key = Normal(RandomKey());
      expected[key] = std::get<Kind>(key) == Kind::kAttribute ? "1" : "";
    }
    Wanted wanted = WantedOf(expected);
    const Revision snapshot = engine_->catalog()->revision;
    WriteSome(8, expected);
    if (round % 10 == 0) CutThePower();

    const std::shared_ptr<const Catalog> catalog = engine_->catalog();
    const CatalogEntry& entry = catalog->graphs.at("g");
    Difference difference =
        Must(Compare(entry, std::move(wanted), Must(WritesAfter(entry, snapshot)), 0));
    JointCommand command("g");
    command.action().mutable_difference()->set_revision(catalog->revision);
    command.action().mutable_difference()->set_undirected(GetParam());
    command.Add(std::move(difference));
    WriteSome(8, expected);
    ASSERT_OK(engine_->Write(std::move(command).Finish()));
    ASSERT_EQ(ItemsOfGraph(), expected) << "round " << round;

    const Difference none =
        Must(Compare(engine_->catalog()->graphs.at("g"), WantedOf(expected), {}, 0));
    EXPECT_EQ(none.links.edits.size() + none.rules.size() + none.attributes.size(), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Undirected, ComparisonTest, testing::Bool());

using JournalEntriesTest = EngineFixture;

TEST_F(JournalEntriesTest, TheNotesOfAnIdThatWasNoNodeLeaveTheFilesToo) {
  ASSERT_OK(Edit({{"a", "b"}, {"ghost", "a", LinkEdit::kUnfollow}}));
  ASSERT_OK(engine_->Write(DeleteNodesCommand("g", {"ghost"})));
  EXPECT_EQ(engine_->pending_erasures().size(), 1);
}

TEST_F(JournalEntriesTest, NothingIsKeptOfADeletedNode) {
  ASSERT_OK(Edit({{"a", "gone"}, {"gone", "b"}, {"a", "b"}, {"old", "a"}}));
  ASSERT_OK(engine_->Write(EditRulesCommand("g", {{RuleKind::kMuted, "b", "gone"}})));
  ASSERT_OK(engine_->Write(MergeNodesCommand("g", "old", "new")));
  ASSERT_OK(DeleteAndErase("gone"));
  ASSERT_OK(Edit({{"b", "gone"}}));
  Reopen();
  EXPECT_THAT(Must(engine_->catalog()->graphs.at("g").journal->TopicsAfter(0)),
              testing::ElementsAre(Topic::OfNode(Topic::kHeir, "new"), Topic::OfLink("a", "b")));
}

}  // namespace
}  // namespace linkrec
