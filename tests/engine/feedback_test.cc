// Impressions and their credit, through the commands and the store.

#include <ctime>
#include <numeric>
#include <random>

#include "core/results/reports.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"

namespace linkrec {
namespace {

using Names = std::vector<std::string>;
using testing::ElementsAre;

constexpr Time kHour = 3600;

class FeedbackTest : public EngineFixture {
 protected:
  FeedbackTest() { Write(EditLinksCommand("g", BatchOf({{"u", "a"}, {"a", "b"}, {"c", "d"}}))); }

  EditCounts Write(Command command) {
    command.message.set_time(now_);
    return Must(engine_->Write(std::move(command))).counts;
  }

  ShownList ListOf(const std::string& user, const Names& accounts) {
    const View view = Pin();
    ShownList shown{user, {.id = ListIdAt(now_ * 1'000'000 + ++lists_)}};
    if (const Experiment* running = view.feedback->running_experiment()) {
      shown.list.experiment = running->serial;
      shown.list.arm = running->ArmOf(user);
    }
    for (const std::string& name : accounts) {
      const NodeId node = view.graph->Find(name);
      shown.list.items.push_back({{node, static_cast<uint16_t>(shown.list.items.size() + 1), 0, 1},
                                  view.graph->names().Arrival(node)});
    }
    return shown;
  }

  EditCounts Report(const ShownList& list) {
    return Write(RecordShownCommand("g", Pin().key, {&list, 1}));
  }
  void Show(const std::string& user, const Names& accounts) { Report(ListOf(user, accounts)); }
  void Link(const NamedEdit& edit) { Write(EditLinksCommand("g", BatchOf({edit}))); }

  void RemoveExpired() {
    Command command = Command::For("g");
    for (NodeId node = 0; node < Pin().graph->node_count(); ++node)
      command.message.mutable_remove_expired()->add_nodes(node);
    Write(std::move(command));
  }

  std::array<uint64_t, 3> Totals() {
    const v1::Outcome total = ResultsOf(*Pin().feedback).total();
    return {total.shown(), total.followed(), total.dismissed()};
  }

  // This lies ahead, so that the eraser finds nothing that has expired.
  Time now_ = (std::time(nullptr) / kSecondsADay + 2) * kSecondsADay + kHour;
  uint64_t lists_ = 0;
};

TEST_F(FeedbackTest, AReportCountsOnceInPartsOutOfOrderAndAfterAPowerCut) {
  const ShownList first = ListOf("u", {"b", "c", "d"});
  ShownList part = first;
  part.list.items.resize(1);
  Show("u", {"b"});
  EXPECT_EQ(Report(part), (EditCounts{.added = 1}));
  CutThePower();
  EXPECT_EQ(Report(first), (EditCounts{.added = 2, .unchanged = 1}));
  EXPECT_EQ(Report(first), (EditCounts{.unchanged = 3}));
  EXPECT_THAT(Totals(), ElementsAre(4, 0, 0));
  now_ += kListTokenSeconds + 1;
  EXPECT_EQ(Report(first), (EditCounts{.skipped = 3}));
}

TEST_F(FeedbackTest, AFollowIsCreditedOnceToTheLatestShowing) {
  Show("u", {"b", "c"});
  Show("u", {"c", "b"});
  Link({"u", "b", now_});
  Link({"u", "b", now_});
  Link({"u", "b", LinkEdit::kRemoval});
  Link({"u", "b", now_});
  Link({"c", "u", now_});
  Link({"u", "d", now_});
  EXPECT_THAT(Totals(), ElementsAre(4, 1, 0));
  EXPECT_EQ(ResultsOf(*Pin().feedback).by_rank(1).outcome().followed(), 1);
}

TEST_F(FeedbackTest, AFollowOrADismissalMayOvertakeItsReport) {
  const ShownList first = ListOf("u", {"b", "c"});
  const ShownList second = ListOf("u", {"c", "b"});
  now_ += 5;
  Link({"u", "b", now_});
  Write(EditRulesCommand("g", {{RuleKind::kDismissed, "u", "c"}}));
  now_ += kHour;
  Report(first);
  EXPECT_THAT(Totals(), ElementsAre(2, 1, 1));
  Report(second);
  EXPECT_THAT(Totals(), ElementsAre(4, 1, 1));
  // The credits have moved to the later list, which has the two the other way round.
  const v1::Outcome at_top = ResultsOf(*Pin().feedback).by_rank(0).outcome();
  EXPECT_EQ(at_top.followed(), 0);
  EXPECT_EQ(at_top.dismissed(), 1);
}

TEST_F(FeedbackTest, ALinksOwnTimeDecidesWhetherItIsInTheWindow) {
  const Time shown = now_;
  for (const char* user : {"early", "timed", "dated", "late", "untimed"}) Show(user, {"b"});
  now_ += 3 * kSecondsADay;
  const auto is_credited = [&](const std::string& user, Time time) {
    const uint64_t before = Totals()[1];
    Write(EditLinksCommand("g", BatchOf({{user, "b", time}}), /*undirected=*/false));
    return Totals()[1] > before;
  };
  EXPECT_FALSE(is_credited("early", shown - 600));
  EXPECT_TRUE(is_credited("timed", shown + kSecondsADay));
  EXPECT_TRUE(is_credited("dated", shown - kHour));
  EXPECT_FALSE(is_credited("late", shown + kSecondsADay + 1));
  EXPECT_FALSE(is_credited("untimed", kNoTime));

  Show("patient", {"b"});
  now_ += 3 * kSecondsADay;
  Write(SetListPolicyCommand("g", {.credit_seconds = 4 * kSecondsADay}));
  EXPECT_TRUE(is_credited("patient", kNoTime));
}

TEST_F(FeedbackTest, AnUndirectedLinkIsCreditedToOneOfItsEnds) {
  Write(DeleteGraphCommand("g"));
  Write(EditLinksCommand("g", BatchOf({{"u", "a"}, {"b", "c"}}), /*undirected=*/true));
  Show("u", {"b", "c"});
  const ShownList late = ListOf("b", {"u"});
  Write(EditLinksCommand("g", BatchOf({{"b", "u"}, {"u", "b"}, {"c", "u"}})));
  Report(late);
  EXPECT_THAT(Totals(), ElementsAre(3, 2, 0));
}

TEST_F(FeedbackTest, AHistoryIsBoundedAndWhatItHasDroppedIsNotCountedAgain) {
  Link({"d", "e"});
  const ShownList first = ListOf("u", {"b", "c", "d"});
  std::vector<ShownList> lists = {first};
  for (int i = 0; i < 200; ++i) lists.push_back(ListOf("u", {"c", "d", "e"}));
  Write(RecordShownCommand("g", Pin().key, lists));
  Reopen();
  EXPECT_EQ(Pin().feedback->impressions.size(), kMaxImpressionsOfUser / 3 * 3);
  EXPECT_TRUE(Pin().feedback->impressions.ShownTo(Pin().graph->Find("b")).empty());
  EXPECT_EQ(Report(first), (EditCounts{.skipped = 3}));
  EXPECT_THAT(Totals(), ElementsAre(603, 0, 0));
}

TEST_F(FeedbackTest, AVisitorsIdIsKeptForAsLongAsItsImpressions) {
  Show("visitor", {"a"});
  EXPECT_EQ(Pin().graph->member_count(), 5);
  now_ += kImpressionSeconds - 1;
  RemoveExpired();
  EXPECT_NE(Pin().graph->Find("visitor"), kNoNode);
  ++now_;
  EXPECT_TRUE(Pin().feedback->HasExpired(Pin().graph->Find("visitor"), now_));
  RemoveExpired();
  Reopen();
  EXPECT_EQ(Pin().graph->Find("visitor"), kNoNode);
  EXPECT_EQ(Pin().feedback->impressions.size(), 0);
  EXPECT_THAT(Totals(), ElementsAre(1, 0, 0));
}

TEST_F(FeedbackTest, ALateReportBringsBackNeitherADeletedUserNorAnAccount) {
  const ShownList of_user = ListOf("u", {"b"});
  const ShownList of_account = ListOf("a", {"c", "d"});
  Write(DeleteNodesCommand("g", {"u", "c"}));
  Link({"heir", "other heir"});
  EXPECT_EQ(Report(of_user), (EditCounts{.skipped = 1}));
  EXPECT_EQ(Report(of_account), (EditCounts{.added = 1, .skipped = 1}));
  EXPECT_EQ(Pin().graph->Find("u"), kNoNode);
}

TEST_F(FeedbackTest, AMuchShownAccountLeavesTheHistoriesInTheBackground) {
  constexpr size_t kViewers = 2 * Feedback::kMostViewersAtOnce + 1;
  std::vector<ShownList> lists;
  for (size_t i = 0; i < kViewers; ++i) lists.push_back(ListOf(std::to_string(i), {"b", "c", "d"}));
  Write(RecordShownCommand("g", Pin().key, lists));
  const std::set<NodeId> numbers = {Pin().graph->Find("b"), Pin().graph->Find("c")};
  Write(DeleteNodesCommand("g", {"b"}));
  Write(MergeNodesCommand("g", "c", "a"));
  Link({"u", "too early"});
  EXPECT_FALSE(Pin().feedback->impressions.Involve(Pin().graph->Find("too early")));

  // The eraser's first round comes right after a start.
  Reopen();
  EXPECT_TRUE(Eventually([&] { return Pin().feedback->impressions.size() == kViewers; }));
  Write(EditLinksCommand("g", BatchOf({{"first heir", "second heir"}})));
  EXPECT_EQ(Pin().graph->names().reuse_count(), 2);
  for (const NodeId node : numbers) EXPECT_FALSE(Pin().feedback->impressions.Involve(node));
}

TEST_F(FeedbackTest, ScreensBeyondADaysLimitAreCountedTogether) {
  std::vector<ShownList> lists;
  for (size_t i = 0; i < kMaxScreensADay + 5; ++i)
    lists.emplace_back(ListOf("u", {"b"})).list.screen = std::to_string(i);
  Write(RecordShownCommand("g", Pin().key, lists));
  const v1::GetResultsResponse results = ResultsOf(*Pin().feedback);
  EXPECT_EQ(results.by_screen_size(), kMaxScreensADay + 1);
  EXPECT_EQ(results.by_screen(0).name(), "(other)");
  EXPECT_EQ(results.by_screen(0).outcome().shown(), 5);
}

// The naive twin keeps every showing by name, in the order in which the lists were made.
struct NaiveFeedback {
  struct Showing {
    std::string user;
    std::string account;
    Time time;
    bool followed = false;
  };

  void Follow(const std::string& user, const std::string& account, Time now) {
    Showing* latest = nullptr;
    Showing* credited = nullptr;
    for (Showing& showing : showings) {
      if (showing.user != user || showing.account != account) continue;
      if (showing.followed) credited = &showing;
      if (now - showing.time <= kSecondsADay) latest = &showing;
    }
    if (latest == nullptr) return;
    if (credited == nullptr) {
      ++follows[user];
    } else {
      credited->followed = false;
    }
    latest->followed = true;
  }

  void Delete(const std::string& node) {
    std::erase_if(showings,
                  [&](const Showing& one) { return one.user == node || one.account == node; });
    if (follows.contains(node)) follows_of_deleted.push_back(follows.extract(node).mapped());
  }

  std::vector<Showing> showings;
  uint64_t shown = 0;
  std::map<std::string, uint64_t> follows;
  std::vector<uint64_t> follows_of_deleted;
};

class FeedbackPropertyTest : public FeedbackTest {
 protected:
  std::string AnyNode() { return "n" + std::to_string(random_() % 12); }

  void WriteAtRandom() {
    const std::string user = AnyNode();
    const std::string other = AnyNode();
    const View view = Pin();
    const auto is_open = [&](const std::string& name) {
      const NodeId source = view.graph->Find(user);
      return name != user &&
             (source == kNoNode || !view.graph->HasLink(source, view.graph->Find(name)));
    };
    const uint32_t choice = random_() % 100;
    now_ += random_() % (4 * kHour);
    if (choice < 4) {
      Write(choice < 2 || user == other ? DeleteNodesCommand("g", {user})
                                        : MergeNodesCommand("g", user, other));
      Write(FreeIdsCommand("g", {user}));
      twin_.Delete(user);
    } else if (choice < 10) {
      RemoveExpired();
      std::erase_if(twin_.showings,
                    [&](const auto& one) { return now_ - one.time >= kImpressionSeconds; });
    } else if (choice < 45 && user != other) {
      if (is_open(other)) twin_.Follow(user, other, now_);
      Link({user, other, is_open(other) ? kNoTime : LinkEdit::kRemoval});
    } else {
      std::set<std::string> accounts = {other, AnyNode(), AnyNode()};
      std::erase_if(accounts, [&](const std::string& name) {
        return view.graph->FindMember(name) == kNoNode || !is_open(name);
      });
      if (accounts.empty()) return;
      Show(user, {accounts.begin(), accounts.end()});
      std::erase_if(twin_.showings, [&](const auto& one) {
        return one.user == user && now_ - one.time >= kImpressionSeconds;
      });
      for (const std::string& account : accounts) twin_.showings.push_back({user, account, now_});
      twin_.shown += accounts.size();
      twin_.follows.try_emplace(user);
    }
  }

  void ExpectSameImpressions() {
    const View view = Pin();
    const Graph& graph = *view.graph;
    const Impressions& impressions = view.feedback->impressions;
    std::multiset<std::tuple<std::string_view, std::string_view, bool>> kept;
    std::multiset<std::tuple<std::string_view, std::string_view, bool>> expected;
    std::set<NodePair> pairs;
    std::set<NodePair> indexed;
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      impressions.ShownTo(node).ForEach([&](NodeId user) { indexed.insert({user, node}); });
      if (impressions.Of(node) == nullptr) continue;
      for (const Impression& one : impressions.Of(node)->impressions) {
        kept.emplace(graph.Name(node), graph.Name(one.account), bool{one.followed});
        pairs.insert({node, one.account});
      }
    }
    for (const auto& one : twin_.showings) expected.emplace(one.user, one.account, one.followed);
    EXPECT_EQ(kept, expected);
    EXPECT_EQ(impressions.size(), expected.size());
    EXPECT_TRUE(indexed == pairs);
  }

  void ExpectSameCounts() {
    std::vector<uint64_t> follows = twin_.follows_of_deleted;
    for (const auto& [user, count] : twin_.follows) follows.push_back(count);
    const uint64_t sum = std::reduce(follows.begin(), follows.end());
    EXPECT_THAT(Totals(), ElementsAre(twin_.shown, sum, 0));
    const View view = Pin();
    const std::vector<Arm>& arms = view.feedback->running_experiment()->arms;
    EXPECT_EQ(arms[0].users + arms[1].users, follows.size());
    EXPECT_EQ(arms[0].outcome.followed + arms[1].outcome.followed, sum);
    EXPECT_EQ(arms[0].squared_follows + arms[1].squared_follows,
              std::inner_product(follows.begin(), follows.end(), follows.begin(), uint64_t{0}));
  }

  std::mt19937 random_{17};
  NaiveFeedback twin_;
};

TEST_F(FeedbackPropertyTest, AgreesWithItsNaiveTwinThroughDeletionsExpiryAndRestarts) {
  Write(StartExperimentCommand("g", Pin().key, {.name = "split", .arms = {{"a"}, {"b"}}}));
  for (int round = 0; round < 1200 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    WriteAtRandom();
    if (round % 100 == 99) Reopen();
    ExpectSameImpressions();
    ExpectSameCounts();
  }
  EXPECT_GT(Totals()[1], 20);
}

}  // namespace
}  // namespace linkrec
