#include <tuple>

#include "core/recommend/list_query.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using Names = NaiveGraph::Names;

// This is far ahead, so that the engine does not remove the dismissals that end then.
constexpr Time kNow = 200'000'000'000;

// The naive twin of the rules and the filter.
struct NaiveRules {
  bool Has(RuleKind kind, const std::string& node, const std::string& other = "") const {
    const auto rule = rules.find({kind, node, other});
    return rule != rules.end() && (rule->second == kNoTime || rule->second > kNow);
  }

  void Apply(const RuleEdit& edit) {
    rules[{edit.kind, edit.node, edit.other}] = edit.undo ? kNow : edit.until;
    if (edit.kind == RuleKind::kUnfollowed && graph.undirected) {
      rules[{edit.kind, edit.other, edit.node}] = edit.undo ? kNow : edit.until;
    }
  }

  void Apply(NamedEdit edit) {
    const bool unfollows = edit.time == LinkEdit::kUnfollow;
    if (!unfollows || graph.Out(edit.source).contains(edit.target)) {
      Apply(RuleEdit{RuleKind::kUnfollowed, edit.source, edit.target, kNoTime, !unfollows});
    }
    if (unfollows) edit.time = LinkEdit::kRemoval;
    graph.Apply({edit});
  }

  void Delete(const std::string& node) {
    for (const std::string& other : Names(graph.nodes)) {
      graph.Apply({{node, other, LinkEdit::kRemoval}, {other, node, LinkEdit::kRemoval}});
    }
    graph.nodes.erase(node);
    std::erase_if(rules, [&](const auto& rule) {
      return std::get<1>(rule.first) == node || std::get<2>(rule.first) == node;
    });
  }

  bool MayName(const std::string& user, const std::string& node) const {
    return !Has(RuleKind::kHidden, node) && !Has(RuleKind::kBlocked, user, node) &&
           !Has(RuleKind::kBlocked, node, user);
  }

  Names Eligible(const std::string& user) const {
    Names eligible = graph.nodes;
    std::erase_if(eligible, [&](const std::string& node) {
      return node == user || graph.Out(user).contains(node) || !MayName(user, node) ||
             Has(RuleKind::kDismissed, user, node) || Has(RuleKind::kUnfollowed, user, node);
    });
    return eligible;
  }

  NaiveGraph graph;
  std::map<std::tuple<RuleKind, std::string, std::string>, Time> rules;  // with their ends
};

class RulesTest : public EngineFixture, public testing::WithParamInterface<bool> {
 protected:
  void LoadAndTrain() {
    twin_.graph.undirected = GetParam();
    const std::vector<NamedEdit> links = PlantedLinks({.nodes = 640, .links = 5000});
    twin_.graph.Apply(links);
    ASSERT_OK(engine_->Write(EditLinksCommand("g", BatchOf(links), GetParam())));
    TrainingPlan plan;
    plan.orfp.set_sweeps(30);
    ModelKeeper& keeper = engine_->keeper();
    ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining("g", plan)),
                                  [](const v1::Job&) { return true; }));
  }

  // In the undirected graph a formula can be as good as the ranker, and then there is none.
  static std::vector<Answerer> EveryAnswerer(const View& view) {
    std::vector<Answerer> answerers;
    for (const ScorerRow& row : kScorers) {
      if (row.scorer != Scorer::kRanker || !GetParam())
        answerers.push_back(Must(Answerer::Choose(view, row.scorer)));
    }
    return answerers;
  }

  // Of one community, so that they would be suggested to each other, and a few that are new.
  std::string AnyNode() {
    const uint32_t number = random_() % 24;
    return number < 20 ? "n" + std::to_string(16 * number) : "new" + std::to_string(number);
  }

  void WriteAtRandom() {
    const std::string a = AnyNode();
    std::string b = AnyNode();
    while (b == a) b = AnyNode();
    const uint32_t choice = random_() % 100;
    if (choice < 2) {
      twin_.Delete(a);
      ASSERT_OK(engine_->Write(DeleteNodesCommand("g", {a, a, "nobody"})));
      // The id comes back as a new node, which takes a free number.
      ASSERT_OK(engine_->Write(FreeIdsCommand("g", {a})));
    } else if (choice < 50) {
      // Several edits of one link, so that their order within a batch matters.
      std::vector<NamedEdit> edits(1 + random_() % 3, {a, b});
      for (NamedEdit& edit : edits) {
        edit.time = std::array{kNoTime, LinkEdit::kRemoval, LinkEdit::kUnfollow}[random_() % 3];
        twin_.Apply(edit);
      }
      ASSERT_OK(Edit(edits));
    } else {
      constexpr std::array kKinds = {RuleKind::kDismissed, RuleKind::kBlocked,
                                     RuleKind::kUnfollowed, RuleKind::kHidden};
      RuleEdit edit{kKinds[random_() % kKinds.size()], a, b, kNoTime, random_() % 3 == 0};
      if (edit.kind == RuleKind::kHidden) edit = {edit.kind, a, "", kNoTime, !edit.undo};
      if (edit.kind == RuleKind::kDismissed)
        edit.until = std::array{kNoTime, kNow, kNow + 1}[random_() % 3];
      twin_.Apply(edit);
      ASSERT_OK(engine_->Write(EditRulesCommand("g", {edit})));
    }
  }

  void ExpectAllowedAndFull(const Graph& graph, const std::string& user, const ExplainedList& list,
                            const Names& eligible, size_t length) {
    Names offered;
    for (size_t i = 0; i < list.suggestions.size(); ++i) {
      const std::string name(graph.Name(list.suggestions[i].node));
      ASSERT_TRUE(eligible.contains(name) && offered.insert(name).second) << name;
      Names through = twin_.graph.Out(user);
      std::erase_if(through, [&](const auto& node) {
        return !twin_.graph.In(name).contains(node) || !twin_.MayName(user, node);
      });
      const Reasons& reasons = list.reasons.at(i);
      EXPECT_EQ(reasons.followed_by_count, through.size());
      EXPECT_EQ(reasons.follows_source, twin_.graph.In(user).contains(name));
      EXPECT_EQ(reasons.followed_by.size(), std::min<size_t>(through.size(), 3));
      for (const NodeId node : reasons.followed_by)
        EXPECT_TRUE(through.contains(std::string(graph.Name(node))));
    }
    EXPECT_EQ(offered.size(), std::min(length, eligible.size()));
  }

  void ExpectNothingForbidden(const std::string& user) {
    const View view = Pin();
    const Graph& graph = *view.graph;
    ASSERT_EQ(graph.member_count(), twin_.graph.nodes.size());
    const Names eligible = twin_.Eligible(user);
    ListQuery from_all{
        .length = 1000, .restrictions = {.now = kNow}, .only = std::vector<NodeId>()};
    for (NodeId node = 0; node < graph.node_count(); ++node) from_all.only->push_back(node);
    for (const Answerer& answerer : EveryAnswerer(view)) {
      SCOPED_TRACE(user + " by " + std::string(NameOf(answerer.scorer)));
      for (const ListQuery& query :
           {ListQuery{15, {.now = kNow}}, ListQuery{1000, {.now = kNow}}, from_all}) {
        ExpectAllowedAndFull(graph, user, RecommendTo(recommender_, view, answerer, user, query),
                             eligible, query.length);
      }
    }
    Names alike = eligible;
    std::erase_if(alike,
                  [&](const auto& node) { return node == "n16" || !twin_.MayName("n16", node); });
    ExpectAllowedAndFull(
        graph, user, SimilarTo(recommender_, view, "n16", user, 1000, {.now = kNow}), alike, 1000);
  }

  std::mt19937 random_{21};
  NaiveRules twin_;
  Recommender recommender_;
};

INSTANTIATE_TEST_SUITE_P(Undirected, RulesTest, testing::Bool());

TEST_P(RulesTest, NoScorerOffersAnyoneForbiddenBeforeOrAfterARestart) {
  LoadAndTrain();
  for (int round = 0; round < 12 && !HasFailure(); ++round) {
    for (int i = 0; i < 60; ++i) WriteAtRandom();
    const std::vector<std::string> users = {AnyNode(), AnyNode(), "new23", "stranger"};
    for (const std::string& user : users) ExpectNothingForbidden(user);
    if (round % 3 != 2) continue;
    CutThePower();
    for (const std::string& user : users) ExpectNothingForbidden(user);
  }
}

TEST_P(RulesTest, SeedsGiveTheAnswersThatStoredLinksWould) {
  LoadAndTrain();
  const View before = Pin();
  ASSERT_OK(Edit({{"newcomer", "n3", kNow}, {"newcomer", "n19", kNow}}));
  Reopen();  // which brings the models up to date
  const View after = Pin();
  const ListQuery seeded{
      10, {.now = kNow}, std::nullopt, {before.graph->Find("n3"), before.graph->Find("n19")}};
  for (const Scorer scorer : {Scorer::kAuto, Scorer::kOrfp, Scorer::kPi, Scorer::kPiAll}) {
    const auto supposed = RecommendTo(recommender_, before, Must(Answerer::Choose(before, scorer)),
                                      "newcomer", seeded);
    const auto stored =
        RecommendTo(recommender_, after, Must(Answerer::Choose(after, scorer)), "newcomer", {10});
    EXPECT_EQ(NodesOf(supposed.suggestions), NodesOf(stored.suggestions)) << NameOf(scorer);
  }
  EXPECT_EQ(before.graph->Find("newcomer"), kNoNode);
}

TEST_P(RulesTest, SimilarNodesAgreeWithTheNaiveTwin) {
  NaiveGraph naive{.undirected = GetParam()};
  const auto edits = RandomEdits(random_, 400, 60, 0.1);
  naive.Apply(edits);
  const Graph graph = GraphOf(edits, GetParam());
  const auto cosine = [](const Names& a, const Names& b) {
    const double shared =
        std::ranges::count_if(a, [&](const auto& node) { return b.contains(node); });
    return shared == 0 ? 0 : shared / std::sqrt(a.size() * b.size());
  };
  const auto list =
      SimilarTo(recommender_, {.graph = Borrowed(graph), .public_graph = Borrowed(graph)}, "n7", "",
                1000, {})
          .suggestions;
  EXPECT_EQ(list.size(), naive.nodes.size() - 1);
  EXPECT_TRUE(std::ranges::is_sorted(list, std::greater(),
                                     [](const auto& item) { return item.estimate.score; }));
  for (const Suggestion& item : list) {
    const std::string name(graph.Name(item.node));
    EXPECT_NEAR(
        item.estimate.score,
        (cosine(naive.In("n7"), naive.In(name)) + cosine(naive.Out("n7"), naive.Out(name))) / 2,
        1e-6);
  }
}

TEST_P(RulesTest, SomeoneWhoFollowsAHundredThousandIsOfferedNoneOfThem) {
  LoadAndTrain();
  Batch batch;
  for (int i = 0; i < 100'000; ++i) {
    batch.Add("collector", "n" + std::to_string(i + 20));
    batch.Add("n" + std::to_string(i + 20), "n" + std::to_string(i + 19));
  }
  ASSERT_OK(engine_->Write(EditLinksCommand("g", std::move(batch))));
  const View view = Pin();
  for (const Answerer& answerer : EveryAnswerer(view)) {
    const auto list = RecommendTo(recommender_, view, answerer, "collector", {50}).suggestions;
    EXPECT_EQ(list.size(), 20);
    for (const Suggestion& item : list)
      EXPECT_FALSE(view.graph->HasLink(view.graph->Find("collector"), item.node));
  }
}

}  // namespace
}  // namespace linkrec
