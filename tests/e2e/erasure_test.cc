#include "gmock/gmock.h"
#include "nlohmann/json.hpp"
#include "tests/e2e/programs.h"

namespace linkrec {
namespace {

using testing::HasSubstr;

class ErasureCommandsTest : public ProgramsTest {
 protected:
  nlohmann::json Stats() const {
    return nlohmann::json::parse(Linkrec({"--format", "json", "stats"}).out);
  }
};

TEST_F(ErasureCommandsTest, ALateEventIsSkippedWithANoteUntilTheIdIsFreed) {
  Tsv({"import", "-"}, "source,target\ncarol,bob\nbob,dave\n");
  Tsv({"delete-node", "carol"});
  EXPECT_EQ(Stats()["pending_erasures"], 1);
  EXPECT_EQ(Stats()["erased_ids"], 1);
  for (const Words& late : {Words{"unfollowed", "carol", "bob"}, Words{"add", "bob", "carol"},
                            Words{"hide", "carol"}, Words{"import", "-"}}) {
    const Outcome outcome = Linkrec(late, "source,target\ndave,carol\n");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("free-id")) << late[0];
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("misspelt"))) << late[0];
  }
  EXPECT_EQ(Stats()["nodes"], 2);
  EXPECT_THAT(Tsv({"rules"}), testing::Not(HasSubstr("carol")));

  Tsv({"delete-node", "--wait", "carol"});
  EXPECT_EQ(Stats()["pending_erasures"], 0);
  Tsv({"free-id", "carol"});
  Tsv({"add", "bob", "carol"});
  EXPECT_EQ(Stats()["nodes"], 3);
  EXPECT_EQ(Stats()["erased_ids"], 0);
}

}  // namespace
}  // namespace linkrec
