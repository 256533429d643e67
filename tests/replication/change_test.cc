#include "core/replication/change.h"

#include "core/engine/draft.h"
#include "core/replication/digest.h"
#include "tests/support/naive_graph.h"
#include "tests/support/status.h"

namespace linkrec {
namespace {

std::vector<Command> SomeCommands() {
  std::mt19937 random(1);
  return {{"h", CreateGraph{true}},
          {"g", EditLinks{BatchOf(RandomEdits(random, 300, 40, 0.2)), false}},
          {"h", EditLinks{BatchOf({{"é", "b", -5}, {"b", "c"}, {"b", "c", LinkEdit::kUnfollow}})}},
          {"g", EditRules{{{RuleKind::kDismissed, "n1", "x", 77}, {RuleKind::kHidden, "n2"}}}},
          {"g", EditRules{{{.kind = RuleKind::kHidden, .node = "n2", .undo = true}}}},
          {"g", DeleteNodes{{"n3", "n4"}}},
          {"h", DeleteGraph{}}};
}

std::string Digest(Catalog catalog) {
  catalog.revision = 0;
  Contents contents{std::make_shared<Catalog>(catalog)};
  for (const auto& [name, entry] : catalog.graphs) contents.models[entry.key];
  return Must(DigestOf(contents));
}

TEST(Change, ADecodedCommandDoesWhatTheOriginalDoesAndTheDigestSeesIt) {
  Draft direct({});
  Draft decoded({});
  std::set<std::string> digests;
  for (const Command& command : SomeCommands()) {
    const Change change = Change::Decode(Change{"id", command}.Encode()).value();
    EXPECT_EQ(change.id, "id");
    EXPECT_EQ(Must(decoded.Apply(std::get<Command>(change.what))).counts,
              Must(direct.Apply(command)).counts);
    EXPECT_EQ(Digest(decoded.catalog()), Digest(direct.catalog()));
    EXPECT_TRUE(digests.insert(Digest(direct.catalog())).second);
  }
}

// Logs that users hold depend on these bytes.
TEST(Change, HasLayoutOne) {
  using namespace std::string_literals;
  EXPECT_EQ((Change{"i", Command{"g", EditLinks{BatchOf({{"a", "b"}}), true}}}.Encode()),
            "\1\1i\1\1g\2\2\1a\1b\1\0\1\0\2"s);
  EXPECT_EQ((Change{"i", Command{"g", EditRules{{{RuleKind::kBlocked, "a", "b"}}}}}.Encode()),
            "\1\1i\1\1g\3\1\2\1a\1b\0\0"s);
  EXPECT_EQ((Change{"i", NewModel{7, "about", "body"}}.Encode()), "\1\1i\2\7\5about\4body");
  EXPECT_EQ((Change{"i", ModelChoice{7, 3}}.Encode()), "\1\1i\3\7\3");
}

TEST(Change, DamagedBytesAreRefusedOrHarmless) {
  std::mt19937 random(2);
  for (const Command& command : SomeCommands()) {
    const std::string bytes = Change{"id", command}.Encode();
    for (size_t length = 0; length < bytes.size(); ++length)
      ASSERT_FALSE(Change::Decode(bytes.substr(0, length)));
    for (int i = 0; i < 300; ++i) {
      std::string damaged = bytes;
      damaged[random() % bytes.size()] = random();
      const std::optional<Change> change = Change::Decode(damaged);
      if (!change || !std::holds_alternative<Command>(change->what)) continue;
      Draft draft({});
      ASSERT_OK(draft.Apply({"g", CreateGraph{}}));
      draft.Apply(std::get<Command>(change->what)).IgnoreError();
    }
  }
}

}  // namespace
}  // namespace linkrec
