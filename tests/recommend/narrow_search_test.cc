#include <set>

#include "core/recommend/popular.h"
#include "gmock/gmock.h"
#include "tests/support/naive_attributes.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

constexpr int kNodes = 4000;
constexpr Time kNow = 1'750'000'000;

class NarrowSearchTest : public testing::TestWithParam<bool> {
 protected:
  std::string AnyNode() { return "n" + std::to_string(random_() % kNodes); }

  void Change(int count) {
    graph_.Apply(BatchOf(RandomEdits(random_, 3 * count, kNodes, 0.2)));
    std::vector<AttributeEdit> edits;
    for (int i = 0; i < count; ++i) {
      AttributeEdit& edit = edits.emplace_back(AttributeEdit{AnyNode()});
      for (const AttributeValues& kind : RandomAttributeKinds())
        twin_.Set(edit.node, edit.attributes.emplace_back(RandomValues(random_, kind, kNow)));
    }
    graph_.Apply(edits);
    graph_.Apply(std::vector<RuleEdit>{{RuleKind::kHidden, AnyNode()}});
    const std::string gone = AnyNode();
    graph_.DeleteNodes({gone});
    twin_.nodes.erase(gone);
  }

  std::vector<NodeId> NaiveList(const std::string& user,
                                const std::vector<Condition>& where) const {
    const NodeId source = graph_.Find(user);
    const CandidateFilter by_rules(graph_, source);
    std::vector<NodeId> nodes;
    for (NodeId node = 0; node < graph_.node_count(); ++node) {
      const auto passes = [&](const Condition& condition) {
        return twin_.Passes(std::string(graph_.Name(node)), condition, user, kNow);
      };
      if (by_rules.Allows(node) && std::ranges::all_of(where, passes)) nodes.push_back(node);
    }
    std::ranges::sort(nodes, [&](NodeId a, NodeId b) { return graph_.MoreFollowed(a, b); });
    return nodes;
  }

  std::mt19937 random_{7};
  Graph graph_{GetParam()};
  NaiveAttributes twin_;
};

INSTANTIATE_TEST_SUITE_P(Undirected, NarrowSearchTest, testing::Bool());

TEST_P(NarrowSearchTest, FindsTheMostFollowedThatPassHoweverFewDo) {
  // These are the orders of magnitude of the numbers of nodes that passed.
  std::set<size_t> magnitudes;
  for (int round = 0; round < 150; ++round) {
    if (round % 10 == 0) Change(round == 0 ? 2 * kNodes : 100);
    const std::string user = AnyNode();
    std::vector<Condition> where(1 + random_() % 3);
    for (Condition& condition : where) condition = RandomCondition(random_, kNow);
    const std::vector<NodeId> all = NaiveList(user, where);
    magnitudes.insert(all.empty() ? 0 : std::to_string(all.size()).size());
    const CandidateFilter filter(graph_, graph_.Find(user), {.now = kNow, .where = where});
    for (const size_t length : {1, 10, kNodes}) {
      ASSERT_EQ(MostFollowed(graph_, filter, length),
                std::vector(all.begin(), all.begin() + std::min(length, all.size())))
          << "round " << round << ", length " << length;
    }
  }
  EXPECT_THAT(magnitudes, testing::ElementsAre(0, 1, 2, 3, 4));
}

}  // namespace
}  // namespace linkrec
