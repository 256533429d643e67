// The rules that applications set for different causes, none of which may undo another.

#include "core/base/limits.h"
#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

class SeparateRulesTest : public ServerFixture {
 protected:
  absl::StatusOr<v1::WriteRulesResponse> Change(const std::string& rule, bool undo = false) {
    return client_->WriteRules(
        Proto{fmt::format("changes {{ rule {{ kind: RULE_KIND_{} }} undo: {} }}", rule, undo)});
  }

  // Returns each suggestion for the user, with its reasons in brackets.
  std::string List(const std::string& user) {
    const v1::RecommendResponse response = Must(client_->Recommend(Proto{"node: '" + user + "'"}));
    std::string list;
    for (const v1::Suggestion& item : response.suggestions()) {
      list += item.candidate();
      for (const std::string& reason : item.followed_by()) list += "(" + reason + ")";
      EXPECT_EQ(item.followed_by_count(), item.followed_by_size());
    }
    return list;
  }

  // Lists the rules of a kind in pages of one.
  std::vector<std::string> Rules(const std::string& kind) {
    v1::ListRulesRequest request = Proto{"page_size: 1 kind: RULE_KIND_" + kind};
    std::vector<std::string> rules;
    do {
      const v1::ListRulesResponse page = Must(client_->ListRules(request));
      for (const v1::Rule& rule : page.rules())
        rules.push_back(rule.node() + ":" + rule.other() + rule.reason() + rule.attribute() +
                        rule.value());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return rules;
  }
};

using testing::ElementsAre;

TEST_F(SeparateRulesTest, WithdrawingARequestLeavesAMuteAndAMutedAccountIsNoReason) {
  Add("ab bc bd");
  ASSERT_OK(Change("MUTED node: 'a' other: 'c'"));
  ASSERT_OK(Change("REQUESTED node: 'a' other: 'c'"));
  ASSERT_OK(Change("REQUESTED node: 'a' other: 'd'"));
  EXPECT_EQ(List("a"), "");
  ASSERT_OK(Change("REQUESTED node: 'a' other: 'c'", true));
  ASSERT_OK(Change("REQUESTED node: 'a' other: 'd'", true));
  EXPECT_EQ(List("a"), "d(b)");
  ASSERT_OK(Change("MUTED node: 'a' other: 'b'"));
  EXPECT_EQ(List("a"), "d");
  EXPECT_EQ(List("c"), "bda") << "a mute is one-sided";
}

TEST_F(SeparateRulesTest, NeitherAMutedAccountNorOneWithABlockedValueIsEvidence) {
  Add("ab bc bd");
  const auto first_origin = [&](const auto& response) {
    return Must(response).suggestions(0).origin();
  };
  const v1::FindSimilarRequest similar = Proto{"node: 'c' viewer: 'v'"};
  EXPECT_EQ(first_origin(client_->FindSimilar(similar)), v1::ORIGIN_NETWORK);
  ASSERT_OK(Change("MUTED node: 'v' other: 'b'"));
  EXPECT_EQ(first_origin(client_->FindSimilar(similar)), v1::ORIGIN_POPULAR);

  ASSERT_OK(client_->WriteAttributes(
      Proto{"nodes { node: 'b' attributes { name: 'domain' values { texts: 'bad' } } }"}));
  EXPECT_EQ(first_origin(client_->Recommend(Proto{"node: 'a'"})), v1::ORIGIN_NETWORK);
  ASSERT_OK(Change("BLOCKED_VALUE node: 'a' attribute: 'domain' value: 'bad'"));
  EXPECT_EQ(first_origin(client_->Recommend(Proto{"node: 'a' seeds: 'b'"})), v1::ORIGIN_POPULAR);
}

TEST_F(SeparateRulesTest, ARequestEndsWithItsLinkEvenIfItsNewsComesLate) {
  Add("ab");
  ASSERT_OK(Change("REQUESTED node: 'a' other: 'c'"));
  EXPECT_THAT(Rules("REQUESTED"), ElementsAre("a:c"));
  Add("ac");
  EXPECT_EQ(Must(Change("REQUESTED node: 'a' other: 'b'")).changed(), 0);
  EXPECT_THAT(Rules("REQUESTED"), ElementsAre());
}

TEST_F(SeparateRulesTest, AnAccountIsHiddenWhileAnyReasonRemains) {
  Add("ab bc");
  for (const std::string reason : {"suspended", "", "dormant"})
    ASSERT_OK(Change("HIDDEN node: 'c' reason: '" + reason + "'"));
  EXPECT_THAT(Rules("HIDDEN"), ElementsAre("c:", "c:dormant", "c:suspended"));
  for (const std::string reason : {"never given", "dormant", "suspended"}) {
    EXPECT_EQ(Must(Change("HIDDEN node: 'c' reason: '" + reason + "'", true)).still_hidden(), 1);
    EXPECT_EQ(List("a"), "");
  }
  EXPECT_THAT(Rules("HIDDEN"), ElementsAre("c:"));
  ASSERT_OK(Change("HIDDEN node: 'c' reason: 'again'"));
  EXPECT_EQ(Must(Change("HIDDEN node: 'c'", true)).still_hidden(), 1);
  EXPECT_EQ(Must(Change("HIDDEN node: 'c' reason: 'again'", true)).still_hidden(), 0);
  EXPECT_EQ(List("a"), "c(b)");
  EXPECT_THAT(Change("MUTED node: 'a' other: 'c' reason: 'loud'"),
              FailsWith("INVALID_FIELD", "rule.reason"));
}

TEST_F(SeparateRulesTest, PrivateFollowsSpeakOnlyForTheirOwnerWhoIsStillSuggested) {
  Add("ab bc cd ea");
  ASSERT_OK(Change("PRIVATE_FOLLOWS node: 'b'"));
  EXPECT_EQ(List("a"), "dce");
  EXPECT_EQ(List("b"), "d(c)ae");
  EXPECT_EQ(List("e"), "b(a)dc");
  ASSERT_OK(Change("HIDDEN node: 'b'"));
  ASSERT_OK(Change("HIDDEN node: 'b'", true));
  EXPECT_EQ(List("a"), "dce");
  EXPECT_THAT(Rules("PRIVATE_FOLLOWS"), ElementsAre("b:"));
}

TEST_F(SeparateRulesTest, BlockedValuesAreListedAndLimited) {
  ASSERT_OK(client_->DefineAttribute(Proto{"name: 'x'"}));
  ASSERT_OK(client_->DefineAttribute(Proto{"name: 'w'"}));
  for (const std::string rule : {"'x' value: '2'", "'w' value: '3'", "'x' value: '1'"})
    ASSERT_OK(Change("BLOCKED_VALUE node: 'a' attribute: " + rule));
  const Graph& graph = *Must(engine_->Pin("default")).graph;
  EXPECT_FALSE(graph.HasExpired(graph.Find("a"), 0)) << "the id is needed for these rules alone";

  v1::WriteRulesRequest request;
  for (size_t i = 0; i <= kMaxValues; ++i)
    *request.add_changes() = Proto{fmt::format(
        "rule {{ kind: RULE_KIND_BLOCKED_VALUE node: 'a' attribute: 'x' value: '{}' }}", i)};
  EXPECT_THAT(client_->WriteRules(request),
              FailsWith("LIMIT_EXCEEDED", "at most 1000 blocked values"));
  EXPECT_THAT(Rules("BLOCKED_VALUE"), ElementsAre("a:w3", "a:x1", "a:x2"));

  request.mutable_changes()->RemoveLast();
  ASSERT_OK(client_->WriteRules(request));
  ASSERT_OK(Change("BLOCKED_VALUE node: 'b' attribute: 'x' value: 'more'"));
  EXPECT_THAT(client_->MergeNodes(Proto{"old_node: 'b' new_node: 'a'"}),
              FailsWith("LIMIT_EXCEEDED", "at most 1000"));
  EXPECT_THAT(client_->DropAttribute(Proto{"name: 'x'"}),
              FailsWith("ATTRIBUTE_MISMATCH", "2 user(s) have blocked"));
  ASSERT_OK(client_->DropAttribute(Proto{"name: 'x' with_rules: true"}));
  EXPECT_THAT(Rules("BLOCKED_VALUE"), ElementsAre("a:w3"));
}

TEST_F(SeparateRulesTest, AMergeCanBeRepeatedAndKeepsTheOldIdOut) {
  Add("ao oc");
  const auto merge = [&](const std::string& old_node, const std::string& new_node) {
    return client_->MergeNodes(
        Proto{fmt::format("old_node: '{}' new_node: '{}'", old_node, new_node)});
  };
  EXPECT_EQ(TextOf(merge("o", "n")), "revision: 2 merged: true moved_links: 2");
  EXPECT_EQ(TextOf(merge("o", "n")), "revision: 3");
  Add("ao");
  EXPECT_EQ(List("a"), "c(n)");
  EXPECT_FALSE(Must(merge("u", "n")).merged());
  Add("uc");
  EXPECT_THAT(client_->GetNode(Proto{"node: 'u'"}), FailsWith("NODE_NOT_FOUND", ""))
      << "it is kept out too";
  EXPECT_THAT(merge("n", "o"), FailsWith("INVALID_FIELD", "was deleted"));
  EXPECT_THAT(merge("n", "n"), FailsWith("SELF_LINK", "itself"));
}

}  // namespace
}  // namespace linkrec
