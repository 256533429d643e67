// Rules, and the options of a list, through the API.

#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

class RuleServiceTest : public ServerFixture {
 protected:
  // "m" follows "f", who follows "a" to "e".
  RuleServiceTest() { Add("mf fa fb fc fd fe"); }

  std::string Offered(const std::string& options = "", const std::string& node = "m") {
    const auto reply = Must(client_->Recommend(
        Proto{fmt::format("node: '{}' page_token: '{}' {}", node, token_, options)}));
    next_token_ = reply.next_page_token();
    std::string names;
    for (const v1::Suggestion& item : reply.suggestions()) names += item.candidate();
    return names;
  }

  absl::StatusOr<v1::WriteRulesResponse> Set(const std::string& rule) {
    return client_->WriteRules(Proto{"changes {rule {kind: RULE_KIND_" + rule + "}}"});
  }

  std::string token_;
  std::string next_token_;
};

TEST_F(RuleServiceTest, ADismissalEndsAtItsTime) {
  ASSERT_OK(Set("DISMISSED node: 'm' other: 'a' until: 99999999999"));
  ASSERT_OK(Set("DISMISSED node: 'm' other: 'b'"));
  EXPECT_EQ(Offered("limit: 2"), "cd");
  EXPECT_EQ(TextOf(Set("DISMISSED node: 'm' other: 'b'")), "revision: 4");
  EXPECT_EQ(TextOf(Set("DISMISSED node: 'm' other: 'a' until: 5")), "revision: 5 changed: 1");
  EXPECT_EQ(Offered(), "acde");
  EXPECT_EQ(Must(client_->ListRules(Proto{"kind: RULE_KIND_DISMISSED"})).rules_size(), 1);
}

TEST_F(RuleServiceTest, AnUnfollowedAccountStaysAwayUntilItIsFollowedAgain) {
  Add("ma mb");
  ASSERT_OK(client_->WriteLinks(Proto{R"(mutations: [{remove {source: 'm' target: 'a'}},
      {remove {source: 'm' target: 'b' may_suggest_again: true}}, {remove {source: 'm' target: 'c'}}])"}));
  EXPECT_EQ(Offered(), "bcde");
  Add("ma");
  EXPECT_EQ(Must(client_->ListRules(Proto{"kind: RULE_KIND_UNFOLLOWED"})).rules_size(), 0);
}

TEST_F(RuleServiceTest, AHiddenNodeIsNoReasonButStillGetsSuggestions) {
  Add("am");
  const auto first = [&] {
    return Must(client_->Recommend(Proto{"node: 'm'"})).suggestions(0).ShortDebugString();
  };
  EXPECT_THAT(first(),
              testing::EndsWith(R"(followed_by_count: 1 followed_by: "f" follows_you: true)"));
  ASSERT_OK(Set("HIDDEN node: 'f'"));
  EXPECT_THAT(first(), testing::EndsWith("origin: ORIGIN_POPULAR follows_you: true"));
  EXPECT_EQ(Offered("", "f"), "m");
}

TEST_F(RuleServiceTest, ARuleAboutNewIdsHoldsWithoutMakingThemNodes) {
  ASSERT_OK(Set("BLOCKED node: 'x' other: 'a'"));
  EXPECT_EQ(Offered("limit: 2", "x"), "bc");
  EXPECT_EQ(Offered(), "abcde");
  EXPECT_EQ(Must(client_->GetStats({})).graph().nodes(), 7);
  EXPECT_THAT(client_->GetNode(Proto{"node: 'x'"}), FailsWith("NODE_NOT_FOUND", "x"));
  Add("fx");
  EXPECT_EQ(Offered(), "abcdex");
  EXPECT_EQ(Offered("", "a"), "bcdefm");
}

TEST_F(RuleServiceTest, ADeletedIdComesBackAsANewNodeOnlyOnceItIsFreed) {
  ASSERT_OK(Set("HIDDEN node: 'a'"));
  EXPECT_EQ(TextOf(client_->DeleteNodes(Proto{"nodes: ['a', 'z']"})), "revision: 3 deleted: 1");
  EXPECT_EQ(Must(client_->GetStats({})).graph().ShortDebugString(),
            R"(name: "default" nodes: 6 edges: 5)");
  const Proto late{"request_id: 'late' mutations { add { source: 'b' target: 'a' } }"};
  EXPECT_EQ(TextOf(client_->WriteLinks(late)), "revision: 4 with_erased_ids: 1");
  EXPECT_EQ(Offered(), "bcde");
  EXPECT_EQ(TextOf(client_->FreeIds(Proto{"ids: ['a', 'b']"})), "revision: 5 freed: 1");
  // A retry is no new write, even on a single server.
  EXPECT_EQ(TextOf(client_->WriteLinks(late)), "revision: 4 with_erased_ids: 1");
  Add("ba");
  EXPECT_EQ(Offered(), "bcdea");
}

TEST_F(RuleServiceTest, ListsRulesAPageAtATime) {
  for (const char* pair : {"ab", "ac", "ad", "ca", "eb"}) {
    ASSERT_OK(Set(fmt::format("BLOCKED node: '{}' other: '{}'", pair[0], pair[1])));
  }
  const auto listed = [&](v1::ListRulesRequest request) {
    std::string pairs;
    do {
      const auto page = Must(client_->ListRules(request));
      for (const v1::Rule& rule : page.rules()) pairs += rule.node() + rule.other() + " ";
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return pairs;
  };
  EXPECT_EQ(listed(Proto{"kind: RULE_KIND_BLOCKED page_size: 2"}), "ab ac ad ca eb ");
  EXPECT_EQ(listed(Proto{"kind: RULE_KIND_BLOCKED page_size: 2 node: 'a'"}), "ab ac ad ");
  EXPECT_EQ(listed(Proto{"kind: RULE_KIND_BLOCKED node: 'nobody'"}), "");
}

TEST_F(RuleServiceTest, ARequestCanExcludeOrName) {
  EXPECT_EQ(Offered("limit: 2 exclude: ['a', 'nobody', 'c']"), "bd");
  EXPECT_EQ(Offered("only {ids: ['e', 'f', 'b', 'e', 'nobody', 'c']} exclude: 'c'"), "be");
  EXPECT_EQ(Offered("only {}"), "");
}

TEST_F(RuleServiceTest, PagesNeitherRepeatNorSkipWhenTheOrderChanges) {
  EXPECT_EQ(Offered("limit: 2"), "ab");
  Add("ma ae ag");  // which puts "e" first, and brings "g"
  token_ = next_token_;
  EXPECT_EQ(Offered("limit: 3"), "ecd");
  token_ = next_token_;
  EXPECT_EQ(Offered("limit: 3"), "g");
  EXPECT_EQ(next_token_, "");
  EXPECT_THAT(client_->Recommend(Proto{"node: 'a' page_token: '" + token_ + "'"}),
              FailsWith("INVALID_FIELD", "page_token"));
}

TEST_F(RuleServiceTest, PagesDoNotSkipANodeThatTookTheNumberOfOneShown) {
  const auto number_of = [&](const char* id) {
    return Must(engine_->Pin("default")).graph->Find(id);
  };
  EXPECT_EQ(Offered("limit: 2"), "ab");
  const NodeId number = number_of("a");
  ASSERT_OK(client_->DeleteNodes(Proto{"nodes: 'a'"}));
  Add("fg");
  ASSERT_EQ(number_of("g"), number);
  token_ = next_token_;
  EXPECT_EQ(Offered("limit: 4"), "cdeg");
  token_ = next_token_;
  EXPECT_EQ(Offered(), "");
}

TEST_F(RuleServiceTest, BadRulesNameTheField) {
  EXPECT_THAT(Set("UNSPECIFIED node: 'a'"), FailsWith("INVALID_FIELD", "changes[0].rule.kind"));
  EXPECT_THAT(Set("BLOCKED node: 'a'"), FailsWith("INVALID_ID", "changes[0].rule.other"));
  EXPECT_THAT(Set("BLOCKED node: 'a' other: 'a'"), FailsWith("SELF_LINK", "rule.other"));
  EXPECT_THAT(Set("HIDDEN node: 'a' until: 5"), FailsWith("INVALID_FIELD", "rule.until"));
  EXPECT_THAT(client_->DeleteNodes(Proto{"graph: 'h' nodes: 'a'"}),
              FailsWith("GRAPH_NOT_FOUND", "h"));
  EXPECT_THAT(client_->Recommend(Proto{"node: 'a' seeds: ''"}),
              FailsWith("INVALID_ID", "seeds[0]"));
}

}  // namespace
}  // namespace linkrec
