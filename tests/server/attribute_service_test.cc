#include "core/base/limits.h"
#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

class AttributeServiceTest : public ServerFixture {
 protected:
  absl::StatusOr<v1::WriteAttributesResponse> Set(const std::string& node, const std::string& name,
                                                  const std::string& values) {
    return client_->WriteAttributes(Proto{fmt::format(
        "nodes {{ node: '{}' attributes {{ name: '{}' values {{ {} }} }} }}", node, name, values)});
  }
  void SetText(const std::string& nodes, const std::string& name, const std::string& text) {
    for (const char node : nodes) ASSERT_OK(Set({node}, name, fmt::format("texts: '{}'", text)));
  }

  // Returns the suggestions' names, joined.
  std::string List(const std::string& request) {
    const v1::RecommendResponse response = Must(client_->Recommend(Proto{request}));
    std::string names;
    for (const v1::Suggestion& item : response.suggestions()) names += item.candidate();
    return names;
  }
  v1::Suggestion First(const std::string& request) {
    return Must(client_->Recommend(Proto{request})).suggestions(0);
  }

  bool IsInFiles(const std::string& text) const {
    return std::ranges::any_of(ReadFiles(folder_.path()), [&](const auto& file) {
      return file.second.find(text) != std::string::npos;
    });
  }
};

TEST_F(AttributeServiceTest, ValuesAreSetReplacedUnsetShownAndExported) {
  EXPECT_EQ(TextOf(Set("a", "tags", "texts: ['z', 'y', 'z']")),
            R"(revision: 1 changed: 1 created_graph: true unknown_attributes: "tags")");
  EXPECT_EQ(TextOf(Set("a", "tags", "texts: ['y', 'z']")), "revision: 2 unchanged: 1");
  ASSERT_OK(Set("a", "age", "numbers: -1.5"));
  ASSERT_OK(Set("b", "born", "times: -86400"));
  ASSERT_OK(Set("b", "tags", "texts: 'x'"));
  ASSERT_OK(Set("b", "tags", ""));
  ASSERT_OK(Set("nobody", "tags", ""));
  const std::string of_a = R"(attributes { name: "age" values { numbers: -1.5 } } )"
                           R"(attributes { name: "tags" values { texts: "y" texts: "z" } })";
  EXPECT_THAT(TextOf(client_->GetNode(Proto{"node: 'a'"})), HasSubstr(of_a));
  EXPECT_THAT(client_->GetNode(Proto{"node: 'nobody'"}), FailsWith("NODE_NOT_FOUND", ""));
  std::string exported;
  ASSERT_OK(client_->ExportAttributes({}, [&](const v1::ExportAttributesResponse& message) {
    exported += message.ShortDebugString();
    return absl::OkStatus();
  }));
  EXPECT_EQ(exported, R"(nodes { node: "a" )" + of_a +
                          R"( } nodes { node: "b" attributes { name: "born" )"
                          R"(values { times: -86400 } } } revision: 7)");
  EXPECT_EQ(Must(client_->ListAttributes({})).attributes(2).ShortDebugString(),
            R"(name: "tags" kind: ATTRIBUTE_KIND_TEXT nodes: 1 distinct_texts: 2)");
  EXPECT_EQ(List("node: 'a'"), "b") << "accounts without links get suggestions, and are some";
}

TEST_F(AttributeServiceTest, BadWritesNameTheirCauseAndChangeNothing) {
  ASSERT_OK(Set("a", "age", "numbers: 3"));
  EXPECT_THAT(Set("a", "age", "texts: 'three'"),
              FailsWith("ATTRIBUTE_MISMATCH", "holds numbers, not text"));
  EXPECT_THAT(Set("a", "age", "numbers: [1, 2]"), FailsWith("INVALID_FIELD", "only one number"));
  EXPECT_THAT(Set("a", "age", "numbers: nan"), FailsWith("INVALID_FIELD", "not a finite number"));
  EXPECT_THAT(Set("a", "x", "numbers: 1 texts: 'y'"),
              FailsWith("INVALID_FIELD", "more than one of"));
  EXPECT_THAT(Set("a", "x", "times: 999999999999"), FailsWith("INVALID_FIELD", "Unix seconds"));
  EXPECT_THAT(Set("a", "x", "texts: ''"),
              FailsWith("INVALID_FIELD", "nodes[0].attributes[0].values"));
  EXPECT_THAT(Set("a", "x=y", "texts: 'z'"), FailsWith("INVALID_FIELD", "has one of = ! < >"));
  EXPECT_THAT(client_->WriteAttributes(Proto{R"(
      nodes { node: 'b' attributes { name: 'new' values { texts: 'x' } } }
      nodes { node: 'c' attributes { name: 'new' values { numbers: 1 } } })"}),
              FailsWith("ATTRIBUTE_MISMATCH", "nodes[1]"));
  EXPECT_THAT(client_->DefineAttribute(Proto{"name: 'age' kind: ATTRIBUTE_KIND_TIME"}),
              FailsWith("ATTRIBUTE_MISMATCH", "not times"));
  EXPECT_THAT(client_->DefineAttribute(Proto{"name: 'age' is_public: true"}),
              FailsWith("ATTRIBUTE_MISMATCH", "only filter"));
  EXPECT_EQ(engine_->catalog()->revision, 1);
  EXPECT_EQ(Must(client_->ListAttributes({})).attributes_size(), 1);
}

TEST_F(AttributeServiceTest, LimitsAreRefused) {
  std::string many;
  for (size_t i = 0; i < kMaxValues; ++i) many += fmt::format("texts: '{}' ", i);
  EXPECT_OK(Set("a", "tags", many));
  EXPECT_THAT(Set("a", "tags", many + "texts: 'more'"),
              FailsWith("LIMIT_EXCEEDED", "at most 1000"));
  for (size_t i = 1; i < kMaxAttributes; ++i) ASSERT_OK(Set("a", std::to_string(i), "numbers: 1"));
  EXPECT_THAT(Set("a", "more", "numbers: 1"), FailsWith("LIMIT_EXCEEDED", "at most 64"));
  EXPECT_THAT(client_->DefineAttribute(Proto{"name: 'more'"}),
              FailsWith("LIMIT_EXCEEDED", "at most 64"));
  ASSERT_OK(client_->DropAttribute(Proto{"name: '7'"}));
  EXPECT_OK(Set("a", "more", "numbers: 1"));
}

TEST_F(AttributeServiceTest, AMisspeltAttributeIsAnErrorAndAnUnusedValueIsNot) {
  Add("ab");
  SetText("b", "language", "de");
  const auto misspelt =
      FailsWith("ATTRIBUTE_NOT_FOUND", R"(no attribute "langauge"; it has "language")");
  const std::string condition = "{ attribute: 'langauge' none_of { texts: 'de' } }";
  EXPECT_THAT(client_->Recommend(Proto{"node: 'z' where " + condition}), misspelt);
  EXPECT_THAT(client_->BatchRecommend(Proto{"nodes: 'z' where " + condition}), misspelt);
  EXPECT_THAT(client_->FindSimilar(Proto{"node: 'z' where " + condition}), misspelt);
  EXPECT_THAT(client_->SetPolicy(Proto{"conditions " + condition}), misspelt);
  EXPECT_THAT(client_->Recommend(Proto{"node: 'z' attributes { name: 'langauge' }"}), misspelt);
  EXPECT_THAT(client_->WriteRules(Proto{"changes { rule { kind: RULE_KIND_BLOCKED_VALUE node: 'a' "
                                        "attribute: 'langauge' value: 'de' } }"}),
              misspelt);
  EXPECT_THAT(
      client_->Recommend(Proto{"node: 'z' where { attribute: 'language' range { above: 1 } }"}),
      FailsWith("ATTRIBUTE_MISMATCH", "holds text"));
  EXPECT_THAT(client_->Recommend(Proto{"node: 'z' where { attribute: 'language' }"}),
              FailsWith("INVALID_FIELD", "where[0].test"));
  EXPECT_EQ(List("node: 'z' where { attribute: 'language' one_of { texts: 'fr' } }"), "");
}

TEST_F(AttributeServiceTest, APolicyHoldsForReasonsAndSeedsAndNoRequestLiftsIt) {
  Add("ab ax bc xc xd ye");
  SetText("abcde", "tenant", "one");
  SetText("xy", "tenant", "two");
  ASSERT_OK(client_->SetPolicy(Proto{"conditions { attribute: 'tenant' same_as_user: true }"}));
  const v1::Suggestion first = First("node: 'a'");
  EXPECT_EQ(first.candidate(), "c");
  EXPECT_THAT(first.followed_by(), testing::ElementsAre("b"));
  EXPECT_EQ(first.followed_by_count(), 1);

  const std::string of_two = "attributes { name: 'tenant' values { texts: 'two' } }";
  EXPECT_EQ(List("node: 'a' " + of_two), "cde");
  EXPECT_EQ(List("node: 'new'"), "");
  Add("za");
  EXPECT_EQ(List("node: 'z' " + of_two), "") << "a member without a tenant cannot pick one";
  EXPECT_EQ(List("node: 'new' " + of_two), "xy");
  EXPECT_EQ(First("node: 'c' seeds: 'y'").origin(), v1::ORIGIN_POPULAR)
      << "whom y follows is not told";
  EXPECT_THAT(client_->DropAttribute(Proto{"name: 'tenant'"}),
              FailsWith("ATTRIBUTE_MISMATCH", "policy uses"));
  EXPECT_EQ(Must(client_->ListAttributes({})).policy(0).ShortDebugString(),
            R"(attribute: "tenant" same_as_user: true)");
}

TEST_F(AttributeServiceTest, AReasonNamesOnlyPublicValuesTheRarestFirst) {
  Add("ab bc");
  SetText("abc", "language", "de");
  SetText("ac", "city", "Bonn");
  SetText("ac", "faith", "secret");
  EXPECT_THAT(First("node: 'a'").shared(), testing::IsEmpty());
  for (const std::string name : {"language", "city"})
    ASSERT_OK(client_->DefineAttribute(Proto{"is_public: true name: '" + name + "'"}));
  EXPECT_THAT(First("node: 'a'").ShortDebugString(),
              testing::EndsWith(R"("b" shared { attribute: "city" value: "Bonn" } )"
                                R"(shared { attribute: "language" value: "de" })"));
}

TEST_F(AttributeServiceTest, ValuesAndRulesLeaveTheFilesWithTheirNodeAndDoNotComeBack) {
  Add("ab");
  // These have nothing to compress, so the files can be searched for them.
  const std::array<std::string, 4> secrets = {"Qz8xKvJ3wYp7", "Hn5tRbW9cLd2", "Mf4gXs6uEa1k",
                                              "Ty7iBo0jZq3v"};
  SetText("a", "city", secrets[0]);
  SetText("b", "dropped", secrets[3]);
  ASSERT_OK(client_->WriteRules(Proto{fmt::format(R"(
      changes {{ rule {{ kind: RULE_KIND_HIDDEN node: 'a' reason: '{}' }} }}
      changes {{ rule {{ kind: RULE_KIND_BLOCKED_VALUE node: 'a'
                        attribute: 'city' value: '{}' }} }})",
                                                  secrets[1], secrets[2])}));
  for (const std::string& secret : secrets) EXPECT_TRUE(IsInFiles(secret));
  ASSERT_OK(client_->DropAttribute(Proto{"name: 'dropped'"}));
  ASSERT_OK(engine_->EraseNow("default"));
  EXPECT_FALSE(IsInFiles(secrets[3]));
  ASSERT_OK(client_->DeleteNodes(Proto{"nodes: 'a' wait: true"}));
  for (const std::string& secret : secrets) EXPECT_FALSE(IsInFiles(secret));

  EXPECT_EQ(Must(Set("a", "city", "texts: 'late'")).with_erased_ids(), 1);
  Add("cb");
  EXPECT_THAT(Must(client_->GetNode(Proto{"node: 'c'"})).attributes(), testing::IsEmpty())
      << "it has a's number";
}

}  // namespace
}  // namespace linkrec
