#include "core/recommend/shown_nodes.h"

#include "core/base/limits.h"
#include "gmock/gmock.h"
#include "tests/support/naive_graph.h"

namespace linkrec {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ShownNodes, TellsApartTheNodesThatHaveHadOneNumber) {
  const Graph before = GraphOf({{"a", "b"}, {"a", "c"}});
  const NodeId reused = before.Find("b");
  const NodeId kept = before.Find("c");
  Graph deleted = before;
  deleted.DeleteNodes({"b"});
  Graph after = deleted;
  after.Apply(BatchOf({{"a", "new"}}));
  ASSERT_EQ(after.Find("new"), reused);

  ShownNodes shown;
  shown.Add(before, kept);
  shown.Add(before, reused);
  shown = ShownNodes::Decode(shown.Encode());
  EXPECT_THAT(shown.In(before), ElementsAre(reused, kept));
  EXPECT_THAT(shown.In(deleted), ElementsAre(kept));
  EXPECT_THAT(shown.In(after), ElementsAre(kept));

  shown.Add(after, reused);
  shown = ShownNodes::Decode(shown.Encode());
  EXPECT_EQ(shown.size(), 3);
  EXPECT_THAT(shown.In(after), ElementsAre(reused, kept));

  // A replica that is behind still has the number's earlier node, which was not shown.
  ShownNodes only_new;
  only_new.Add(after, reused);
  EXPECT_THAT(only_new.In(before), IsEmpty());
}

TEST(ShownNodes, AcceptsAnyBytes) {
  const Graph graph = GraphOf({{"a", "b"}});
  EXPECT_EQ(ShownNodes::Decode("").size(), 0);
  EXPECT_THAT(ShownNodes::Decode("\x7f\x01\xff\xff").In(graph), IsEmpty());
  EXPECT_EQ(ShownNodes::Decode(std::string(100'000, '\1')).size(), kMaxPagedSuggestions);
}

}  // namespace
}  // namespace linkrec
