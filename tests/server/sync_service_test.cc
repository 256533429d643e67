#include "tests/server/server_fixture.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

class SyncServiceTest : public ServerFixture {
 protected:
  absl::StatusOr<v1::WriteChangesResponse> Write(const std::string& request) {
    return client_->WriteChanges([&](v1::WriteChangesRequest& message) {
      message = Proto{request + " commit: true"};
      return absl::OkStatus();
    });
  }

  // Returns the changes of a dry run, or else the summary.
  std::string MakeEqual(const std::string& settings, const std::string& data = "") {
    std::string changes;
    const auto summary = client_->MakeEqual(
        [&](v1::MakeEqualRequest& message) {
          message = Proto{"settings {" + settings + "} commit: true " + data};
          return absl::OkStatus();
        },
        [&](const v1::Change& change) {
          changes += change.ShortDebugString() + "; ";
          return absl::OkStatus();
        });
    return changes.empty() ? TextOf(summary) : changes;
  }

  uint64_t Links() { return Must(client_->GetStats({})).graph().edges(); }
};

TEST_F(SyncServiceTest, ChangesAreAppliedInOrder) {
  Add("ab");
  const auto response = Write(R"(
      changes { link { add { source: "a" target: "c" } } }
      changes { delete_node: "c" }
      changes { link { add { source: "b" target: "c" } } }
      changes { free_id: "c" }
      changes { new_account: "c" }
      changes { link { add { source: "c" target: "a" time: 7 } } })");
  EXPECT_EQ(TextOf(response), "revision: 2 skipped: 1");
  EXPECT_EQ(Links(), 2);
  EXPECT_EQ(TextOf(client_->ListLinks(Proto{"node: 'c'"})),
            R"(links { source: "c" target: "a" time: 7 } revision: 2)");
}

TEST_F(SyncServiceTest, AFailingStepTakesBackTheOthersAndThePosition) {
  Add("ab");
  const std::string start = R"(
      step { source { name: "db" position: "1" } }
      changes { link { add { source: "a" target: "c" } } }
      changes { delete_node: "b" })";
  EXPECT_THAT(Write(start + R"(changes { new_account: "b" })"),
              FailsWith("NODE_NOT_FOUND", "\"b\""));
  EXPECT_THAT(Write(start + R"(changes { rule { rule {
                kind: RULE_KIND_BLOCKED_VALUE node: "a" attribute: "none" value: "x" } } })"),
              FailsWith("ATTRIBUTE_NOT_FOUND", "none"));
  EXPECT_THAT(Write(start + "changes {}"), FailsWith("INVALID_FIELD", "changes[2].action"));
  Add("bd");
  RestartEverything();
  EXPECT_EQ(Links(), 2);
  EXPECT_EQ(TextOf(client_->ListSources({})), "revision: 2");
}

TEST_F(SyncServiceTest, AWriteThatIsSentTwiceIsAppliedOnce) {
  Add("ab");
  const std::string first = R"(
      step { source { name: "db" position: "1" time: 5 } }
      changes { link { add { source: "a" target: "c" } } })";
  ASSERT_OK(Write(first));
  ASSERT_OK(Write(R"(step { source { name: "db" position: "2" time: 6 } previous_position: "1" }
                     changes { link { remove { source: "a" target: "c" } } })"));
  RestartEverything();
  EXPECT_THAT(Write(first), FailsWith("SOURCE_MOVED", "is at \"2\""));
  EXPECT_EQ(Links(), 1);
  EXPECT_EQ(TextOf(client_->ListSources({})),
            R"(sources { name: "db" position: "2" time: 6 } revision: 3)");
}

TEST_F(SyncServiceTest, AccountsThatAreNotListedAreDeleted) {
  Add("ab bc");
  ASSERT_OK(client_->DeleteNodes(Proto{"nodes: 'd'"}));
  Add("ea");
  EXPECT_EQ(MakeEqual("scope { accounts: true } dry_run: true snapshot_revision: 2",
                      "accounts: ['a', 'b', 'd', 'f']"),
            R"(free_id: "d"; delete_node: "c"; )");
}

TEST_F(SyncServiceTest, AMergeAfterTheSnapshotStays) {
  Add("ab ca");
  ASSERT_OK(client_->MergeNodes(Proto{"old_node: 'a' new_node: 'z'"}));
  EXPECT_THAT(MakeEqual("scope { links: true } snapshot_revision: 1",
                        "links { source: 'a' target: 'b' } links { source: 'c' target: 'a' }"),
              HasSubstr("had: 2 kept: 2 with_erased_ids: 2"));
  EXPECT_EQ(Links(), 2);
  EXPECT_THAT(MakeEqual("scope { rules { kind: RULE_KIND_HIDDEN } } snapshot_revision: 1",
                        "rules { kind: RULE_KIND_HIDDEN node: 'z' }"),
              HasSubstr("added: 1"));
}

TEST_F(SyncServiceTest, SoDoAnUnfollowAndADroppedAttribute) {
  const std::string city = "{ node: 'a' attributes { name: 'city' values { texts: 'x' } } }";
  ASSERT_OK(client_->WriteAttributes(Proto{"nodes " + city}));
  ASSERT_OK(client_->DropAttribute(Proto{"name: 'city'"}));
  ASSERT_OK(client_->WriteRules(
      Proto{"changes { rule { kind: RULE_KIND_UNFOLLOWED node: 'a' other: 'b' } }"}));
  EXPECT_EQ(
      MakeEqual("scope { links: true attributes { name: 'city' kind: ATTRIBUTE_KIND_TEXT } } "
                "snapshot_revision: 1",
                "links { source: 'a' target: 'b' } attributes " + city),
      R"(parts { part: "links" kept: 1 } parts { part: "values of city" kept: 1 } revision: 4)");
  EXPECT_EQ(TextOf(client_->ListAttributes({})), "revision: 4");
}

TEST_F(SyncServiceTest, ARequestBesideItsLinkIsNoDifference) {
  Add("ab");
  EXPECT_EQ(MakeEqual("scope { rules { kind: RULE_KIND_REQUESTED } } dry_run: true",
                      "rules { kind: RULE_KIND_REQUESTED node: 'a' other: 'b' }"),
            R"(parts { part: "requested rules" } revision: 1)");
}

TEST_F(SyncServiceTest, BadRequestsAreNamed) {
  EXPECT_THAT(MakeEqual("scope { rules { kind: RULE_KIND_MUTED } }"), HasSubstr("no graph"));
  Add("ab");
  const std::string city =
      "attributes { node: 'a' attributes { name: 'city' values { texts: 'x' } } }";
  for (const auto& [settings, data, message] : std::vector<std::array<std::string, 3>>{
           {"", "", "scope: is empty"},
           {"scope { accounts: true }", "links { source: 'a' target: 'b' }",
            "links: is not within"},
           {"scope { links: true }", city, "is not within"},
           {"scope { rules { kind: RULE_KIND_HIDDEN reason: '' } }",
            "rules { kind: RULE_KIND_HIDDEN node: 'a' reason: 'x' }",
            "rules[0].kind: is not within"},
           {"scope { rules { kind: RULE_KIND_HIDDEN } rules { kind: RULE_KIND_HIDDEN reason: 'x' } "
            "}",
            "", "rules[1].kind: an earlier scope"},
           {"scope { attributes { name: 'city' } }", city + city, "is given twice"},
           {"scope { links: true } undirected: true", "", "is directed"},
           {"scope { links: true } snapshot_revision: 9", "", "the store is at 1"},
           {"scope { links: true } snapshot_time: 99999999999", "", "in the future"},
           {"scope { links: true } step { source { name: '' } }", "", "step.source.name"},
       })
    EXPECT_THAT(MakeEqual(settings, data), HasSubstr(message)) << settings;
  EXPECT_EQ(Links(), 1);
}

}  // namespace
}  // namespace linkrec
