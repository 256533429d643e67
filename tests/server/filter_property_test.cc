// Makes random writes of every kind, with restarts, and compares what every call that suggests
// returns with a naive filter over all nodes.

#include <ctime>

#include "core/engine/attribute_commands.h"
#include "server/handlers/attribute_messages.h"
#include "tests/server/naive_application.h"
#include "tests/server/server_fixture.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

using Names = NaiveGraph::Names;
using Suggestions = Repeated<v1::Suggestion>;

constexpr char kGraph[] = "default";
constexpr int kNodes = 300;

class FilterPropertyTest : public ServerFixture, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    const std::vector<NamedEdit> links =
        PlantedLinks({.nodes = kNodes, .links = 3500, .communities = 10});
    Write(EditLinksCommand(kGraph, BatchOf(links), GetParam()));
    twin_.graph.Apply(links);
    std::vector<AttributeEdit> edits;
    for (int node = 0; node < kNodes + 10; ++node) {
      AttributeEdit& edit =
          edits.emplace_back(RandomEdit("n" + std::to_string(node), RandomAttributeKinds()));
      // The ranker learns from this one, and no condition asks for it.
      edit.attributes.push_back({"community", {}, {std::to_string(node % 10)}});
      twin_.graph.nodes.insert(edit.node);
    }
    Write(EditAttributesCommand(kGraph, edits));
    TrainingPlan plan;
    plan.orfp.set_sweeps(10);
    ModelKeeper& keeper = engine_->keeper();
    ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining(kGraph, plan)),
                                  [](const v1::Job&) { return true; }));
    ASSERT_FALSE(Must(engine_->Pin(kGraph)).models.for_auto->info().ranker().attributes().empty());
  }

  void Write(Command command) { ASSERT_OK(engine_->Write(std::move(command))); }

  // These are of one community, so that they would be suggested to each other. Some have no links.
  std::string AnyNode() { return "n" + std::to_string(10 * (random_() % (kNodes / 10 + 3))); }

  AttributeEdit RandomEdit(const std::string& node, const std::vector<AttributeValues>& kinds) {
    AttributeEdit edit{node};
    for (const AttributeValues& kind : kinds)
      twin_.attributes.Set(node,
                           edit.attributes.emplace_back(RandomValues(random_, kind, twin_.now)));
    if (edit.sets_a_value()) twin_.graph.nodes.insert(node);
    return edit;
  }

  std::vector<Condition> RandomConditions() {
    std::vector<Condition> conditions(random_() % 3);
    for (Condition& condition : conditions) condition = RandomCondition(random_, twin_.now);
    return conditions;
  }

  void WriteRandomRule(const std::string& a, const std::string& b) {
    constexpr std::array kKinds = {RuleKind::kDismissed,   RuleKind::kBlocked,
                                   RuleKind::kMuted,       RuleKind::kRequested,
                                   RuleKind::kHidden,      RuleKind::kPrivateFollows,
                                   RuleKind::kBlockedValue};
    RuleEdit edit{.kind = kKinds[random_() % kKinds.size()], .node = a};
    edit.undo = random_() % 4 < (IsPairRule(edit.kind) ? 1U : 2U);
    if (IsPairRule(edit.kind)) edit.other = b;
    if (edit.kind == RuleKind::kHidden)
      edit.text = std::array{"", "private", "dormant"}[random_() % 3];
    if (edit.kind == RuleKind::kBlockedValue) {
      edit.attribute = "tenant";
      edit.text = "te" + std::to_string(random_() % 3);
    }
    twin_.Apply({edit.kind, a, edit.other + edit.text}, edit.undo);
    Write(EditRulesCommand(kGraph, {edit}));
  }

  void WriteAtRandom() {
    const std::string a = AnyNode();
    std::string b = AnyNode();
    while (b == a) b = AnyNode();
    const uint32_t choice = random_() % 100;
    if (choice < 4 && twin_.graph.nodes.contains(a)) {
      choice < 2 ? twin_.Delete(a) : twin_.Merge(a, b);
      Write(choice < 2 ? DeleteNodesCommand(kGraph, {a}) : MergeNodesCommand(kGraph, a, b));
      Write(FreeIdsCommand(kGraph, {a}));
    } else if (choice < 12) {
      twin_.policy = RandomConditions();
      if (random_() % 2 == 0) twin_.policy = {{"tenant", Condition::Test::kSameAsUser}};
      Write(SetPolicyCommand(kGraph, twin_.policy));
    } else if (choice < 35) {
      Write(
          EditAttributesCommand(kGraph, {RandomEdit(a, {RandomAttributeKinds()[random_() % 5]})}));
    } else if (choice < 65) {
      const NamedEdit edit{a, b, random_() % 3 == 0 ? LinkEdit::kRemoval : kNoTime};
      twin_.Apply(edit);
      Write(EditLinksCommand(kGraph, BatchOf({edit})));
    } else {
      WriteRandomRule(a, b);
    }
  }

  template <typename Request>
  Request RequestWith(const std::vector<Condition>& where, uint32_t limit) {
    Request request;
    request.set_limit(limit);
    for (const Condition& condition : where) *request.add_where() = MessageOf(condition);
    if constexpr (requires { request.scorer(); }) {
      const std::array scorers = {v1::SCORER_RANKER, v1::SCORER_ORFP,
                                  static_cast<v1::Scorer>(1 + random_() % v1::Scorer_MAX)};
      request.set_scorer(scorers[random_() % scorers.size()]);
    }
    return request;
  }

  // Returns the names of the suggestions.
  static Names ExpectAllowedAndFull(const NaiveApplication& twin, const std::string& user,
                                    const Suggestions& list, const Names& allowed, size_t limit) {
    Names offered;
    for (const v1::Suggestion& item : list) {
      EXPECT_TRUE(allowed.contains(item.candidate()) && offered.insert(item.candidate()).second)
          << item.candidate();
      for (const std::string& reason : item.followed_by())
        EXPECT_TRUE(twin.MayName(user, reason, user) && !twin.KeepsFollowsPrivate(reason))
            << reason;
    }
    EXPECT_EQ(list.size(), std::min(limit, allowed.size()));
    return offered;
  }

  // A formula's list must have the highest scores among all allowed nodes.
  void ExpectTheBest(const std::string& user, const v1::RecommendResponse& response,
                     const Names& allowed) {
    if (allowed.empty() || response.scorer() == v1::SCORER_RANKER ||
        response.scorer() == v1::SCORER_ORFP)
      return;
    v1::PredictRequest request;
    request.set_scorer(response.scorer());
    for (const std::string& node : allowed) {
      request.add_pairs()->set_source(user);
      request.mutable_pairs()->rbegin()->set_target(node);
    }
    const v1::PredictResponse answers = Must(client_->Predict(request));
    std::vector<double> scores;
    for (const v1::Prediction& answer : answers.predictions()) scores.push_back(answer.score());
    std::ranges::sort(scores, std::greater());
    for (int i = 0; i < response.suggestions_size(); ++i)
      EXPECT_NEAR(response.suggestions(i).score(), scores.at(i), 1e-5);
  }

  void CheckPages(const std::string& user, const std::vector<Condition>& where) {
    auto request = RequestWith<v1::RecommendRequest>(where, 5);
    request.set_node(user);
    request.mutable_settings()->set_discount(0);
    Names left = twin_.Allowed(user, where, user);
    do {
      const v1::RecommendResponse page = Must(client_->Recommend(request));
      ExpectTheBest(user, page, left);
      for (const std::string& node :
           ExpectAllowedAndFull(twin_, user, page.suggestions(), left, request.limit()))
        left.erase(node);
      request.set_page_token(page.next_page_token());
      request.set_limit(150);
    } while (!request.page_token().empty());
    EXPECT_THAT(left, testing::IsEmpty());
  }

  void CheckBatchAndOnly(const std::string& user, const std::vector<Condition>& where) {
    auto request = RequestWith<v1::BatchRecommendRequest>(where, 10);
    request.add_nodes(user);
    Names allowed = twin_.Allowed(user, where, user);
    request.mutable_settings()->set_small_share(0.1 * (random_() % 11));
    request.mutable_settings()->set_small_followers(random_() % 10);
    request.set_record(true);
    ExpectAllowedAndFull(twin_, user, Must(client_->BatchRecommend(request)).lists(0).suggestions(),
                         allowed, 10);
    for (int i = 0; i < 12; ++i) request.mutable_only()->add_ids(AnyNode());
    std::erase_if(allowed, [&](const std::string& node) {
      return std::ranges::count(request.only().ids(), node) == 0;
    });
    ExpectAllowedAndFull(twin_, user, Must(client_->BatchRecommend(request)).lists(0).suggestions(),
                         allowed, 10);
  }

  void CheckSignUp(const std::string& user, const std::vector<Condition>& where) {
    auto request = RequestWith<v1::RecommendRequest>(where, 1000);
    request.set_node(user);
    NaiveApplication supposed = twin_;
    const auto compares = [](const Condition& condition) {
      return condition.test == Condition::Test::kSameAsUser;
    };
    std::vector<Condition> circle;
    std::ranges::copy_if(twin_.policy, std::back_inserter(circle), compares);
    for (const AttributeValues& kind : RandomAttributeKinds()) {
      const AttributeValues values = RandomValues(random_, kind, twin_.now);
      *request.add_attributes() = MessageOf(values);
      const bool is_fixed = twin_.graph.nodes.contains(user) &&
                            std::ranges::count(circle, kind.attribute, &Condition::attribute) > 0;
      if (!is_fixed) supposed.attributes.Set(user, values);
    }
    Names allowed = supposed.Allowed(user, where, user);
    const std::string seed = AnyNode();
    request.add_seeds(seed);
    allowed.erase(seed);
    ExpectAllowedAndFull(supposed, user, Must(client_->Recommend(request)).suggestions(), allowed,
                         1000);
  }

  void CheckSimilar(const std::string& viewer, const std::vector<Condition>& where) {
    auto request = RequestWith<v1::FindSimilarRequest>(where, 10);
    request.set_node(AnyNode());
    request.set_viewer(viewer);
    Names allowed = twin_.Allowed(viewer, where, viewer.empty() ? request.node() : viewer);
    std::erase_if(allowed, [&](const std::string& node) {
      return node == request.node() || twin_.HasBlock(node, request.node());
    });
    ExpectAllowedAndFull(twin_, viewer, Must(client_->FindSimilar(request)).suggestions(), allowed,
                         10);
  }

  void CheckExplanations(const std::string& user, const std::vector<Condition>& where) {
    v1::ExplainRequest request;
    *request.mutable_list() = RequestWith<v1::RecommendRequest>(where, 10);
    request.mutable_list()->set_node(user);
    request.mutable_list()->mutable_settings()->set_small_share(0.2);
    const Suggestions list = Must(client_->Recommend(request.list())).suggestions();
    const Names allowed = twin_.Allowed(user, where, user);
    for (int i = 0; i < 6; ++i) {
      request.set_candidate(i == 0 && !list.empty() ? list.rbegin()->candidate() : AnyNode());
      const v1::ExplainResponse answer = Must(client_->Explain(request));
      EXPECT_EQ(answer.obstacles().empty(), allowed.contains(request.candidate()));
      EXPECT_EQ(answer.obstacles().empty(), answer.standing() != v1::STANDING_FORBIDDEN);
      const auto place = std::ranges::find(list, request.candidate(), &v1::Suggestion::candidate);
      EXPECT_EQ(answer.standing() == v1::STANDING_OFFERED ? answer.rank() : 0,
                place == list.end() ? 0 : place - list.begin() + 1);
    }
  }

  std::mt19937 random_{GetParam() ? 5U : 6U};
  NaiveApplication twin_{.graph = {GetParam()}, .now = std::time(nullptr)};
};

INSTANTIATE_TEST_SUITE_P(Undirected, FilterPropertyTest, testing::Bool());

TEST_P(FilterPropertyTest, NoCallBreaksARuleAConditionOrThePolicyAndListsStayFull) {
  size_t with_candidates = 0;
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    for (int i = 0; i < 3; ++i) WriteAtRandom();
    if (round % 25 == 24) RestartEverything();
    const std::string user = AnyNode();
    const std::vector<Condition> where = RandomConditions();
    SCOPED_TRACE(testing::Message() << "round " << round << ", user " << user);
    with_candidates += twin_.Allowed(user, where, user).empty() ? 0 : 1;
    CheckPages(user, where);
    CheckBatchAndOnly(user, where);
    CheckExplanations(user, where);
    CheckSignUp(round % 2 == 0 ? user : "stranger", where);
    CheckSimilar(round % 2 == 0 ? user : "", where);
  }
  EXPECT_GT(with_candidates, 60);
}

}  // namespace
}  // namespace linkrec
