// Whose follows speak for whom.

#include "core/models/model_codec.h"
#include "core/recommend/list_query.h"
#include "tests/engine/engine_fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/planted_graph.h"

namespace linkrec {
namespace {

constexpr Time kNow = 1000;

// The graph "g" has all links. Each test compares it with one that never had some of them.
class PrivacyTest : public EngineFixture, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    for (int node = 0; node < 200; node += 7) hidden_.insert("n" + std::to_string(node));
    Load("g", [](const NamedEdit&) { return false; });
  }

  // Gives every graph the same nodes in the same order, and the same rules.
  void Load(const std::string& name, const std::function<bool(const NamedEdit&)>& lacks) {
    std::vector<NamedEdit> edits = links_;
    for (const NamedEdit& link : links_) {
      if (lacks(link)) edits.push_back({link.source, link.target, LinkEdit::kRemoval});
    }
    ASSERT_OK(engine_->Write(EditLinksCommand(name, BatchOf(edits), GetParam())));
    if (name != "g") return;
    std::vector<RuleEdit> rules;
    rules.reserve(hidden_.size());
    for (const std::string& node : hidden_) rules.push_back({RuleKind::kHidden, node});
    ASSERT_OK(engine_->Write(EditRulesCommand(name, rules)));
  }

  bool IsFollowBy(const NamedEdit& link, const std::string& node) const {
    return link.source == node || (GetParam() && link.target == node);
  }
  bool IsFollowByHidden(const NamedEdit& link) const {
    return hidden_.contains(link.source) || (GetParam() && hidden_.contains(link.target));
  }

  // All that a list shows. Where nobody is hidden, the request leaves those accounts out.
  std::string TextOf(const std::string& graph,
                     const std::function<ExplainedList(const View&, const Restrictions&)>& ask) {
    const View view = Pin(graph);
    std::vector<NodeId> excluded;
    excluded.reserve(hidden_.size() + blockers_.size());
    for (const std::string& node : hidden_) excluded.push_back(view.graph->Find(node));
    for (const std::string& node : blockers_) excluded.push_back(view.graph->Find(node));
    std::ranges::sort(excluded);
    const ExplainedList list = ask(
        view,
        {.now = kNow, .excluded = std::span(excluded).first(graph == "g" ? 0 : excluded.size())});
    std::string text;
    for (size_t i = 0; i < list.suggestions.size(); ++i) {
      const Suggestion& item = list.suggestions[i];
      text += fmt::format("{} {} {} {} {}\n", view.graph->Name(item.node), item.estimate.score,
                          item.estimate.model_probability.value_or(-1),
                          static_cast<int>(item.origin), list.reasons[i].followed_by_count);
    }
    return text;
  }

  std::string Lists(const std::string& graph, const std::string& user,
                    const std::vector<std::string>& seeds = {}) {
    std::string text;
    for (const Scorer scorer : kClosedForms) {
      text += TextOf(graph, [&](const View& view, const Restrictions& restrictions) {
        ListQuery query{1000, restrictions};
        for (const std::string& seed : seeds) query.seeds.push_back(view.graph->Find(seed));
        return RecommendTo(recommender_, view, {scorer}, user, query);
      });
    }
    return text;
  }

  std::string Similar(const std::string& graph, const std::string& node,
                      const std::string& viewer) {
    return TextOf(graph, [&](const View& view, const Restrictions& restrictions) {
      return SimilarTo(recommender_, view, node, viewer, 1000, restrictions);
    });
  }

  const std::vector<NamedEdit> links_ = PlantedLinks({.nodes = 200, .links = 2000});
  std::set<std::string> hidden_;
  std::set<std::string> blockers_;
  Recommender recommender_;
};

INSTANTIATE_TEST_SUITE_P(Undirected, PrivacyTest, testing::Bool());

TEST_P(PrivacyTest, EveryoneElseGetsTheAnswersOfAGraphWithoutTheHiddenFollows) {
  Load("without", [&](const NamedEdit& link) { return IsFollowByHidden(link); });
  for (int run = 0; run < 2; ++run, Reopen()) {
    for (int number = 1; number < 60; ++number) {
      const std::string user = number % 7 == 0 ? "stranger" : "n" + std::to_string(number);
      ASSERT_EQ(Lists("g", user), Lists("without", user)) << user;
      const std::string shown = "n" + std::to_string(number + 1);
      ASSERT_EQ(Similar("g", shown, user), Similar("without", shown, user)) << user;
    }
  }
}

TEST_P(PrivacyTest, AHiddenAccountKeepsItsOwnFollows) {
  Load("own",
       [&](const NamedEdit& link) { return IsFollowByHidden(link) && !IsFollowBy(link, "n7"); });
  EXPECT_EQ(Lists("g", "n7"), Lists("own", "n7"));
  EXPECT_NE(Lists("g", "n7"), Lists("g", "stranger"));
}

TEST_P(PrivacyTest, NeitherAHiddenAccountNorOneWithABlockIsASeed) {
  ASSERT_OK(engine_->Write(EditRulesCommand(
      "g", {{RuleKind::kBlocked, "n1", "guest"}, {RuleKind::kBlocked, "guest", "n2"}})));
  EXPECT_EQ(Lists("g", "guest", {"n7", "n1", "n2"}), Lists("g", "guest"));
  EXPECT_NE(Lists("g", "guest", {"n3"}), Lists("g", "guest"));
  EXPECT_EQ(Similar("g", "n1", "guest").find(" 0."), std::string::npos);
}

TEST_P(PrivacyTest, ALinkThatOutlastsABlockIsNoEvidence) {
  std::vector<RuleEdit> blocks;
  for (const NamedEdit& link : links_) {
    if (blockers_.size() == 4 || (link.source != "n1" && link.target != "n1")) continue;
    blockers_.insert(link.source == "n1" ? link.target : link.source);
    blocks.push_back({RuleKind::kBlocked, link.source, link.target});
  }
  ASSERT_OK(engine_->Write(EditRulesCommand("g", blocks)));
  Load("without", [&](const NamedEdit& link) {
    return IsFollowByHidden(link) || (link.source == "n1" && blockers_.contains(link.target)) ||
           (link.target == "n1" && blockers_.contains(link.source));
  });
  EXPECT_EQ(Lists("g", "n1"), Lists("without", "n1"));
}

TEST_P(PrivacyTest, AModelFromBeforeTheHidingTellsAFollowerNoMoreThanAStranger) {
  ASSERT_OK(Edit({{"fan", "n1"}}));
  TrainingPlan plan{.orfp_only = true};
  plan.orfp.set_sweeps(10);
  ModelKeeper& keeper = engine_->keeper();
  ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining("g", plan)),
                                [](const v1::Job&) { return true; }));
  const auto is_like_a_stranger = [&] {
    const View view = Pin();
    const orfp::Model& model = view.models.for_orfp->orfp();
    return model.Features(view.graph->Find("fan")) == model.Features(kNoNode);
  };
  EXPECT_FALSE(is_like_a_stranger());
  ASSERT_OK(engine_->Write(EditRulesCommand("g", {{RuleKind::kHidden, "n1"}})));
  EXPECT_TRUE(Eventually(is_like_a_stranger));
}

TEST_P(PrivacyTest, TrainingNeverSeesTheHiddenFollows) {
  Load("without", [&](const NamedEdit& link) { return IsFollowByHidden(link); });
  TrainingPlan plan{.orfp_only = true};
  plan.orfp.set_sweeps(3);
  ModelKeeper& keeper = engine_->keeper();
  for (const char* graph : {"g", "without"}) {
    ASSERT_OK(keeper.jobs().Watch(Must(keeper.StartTraining(graph, plan)),
                                  [](const v1::Job&) { return true; }));
  }
  const auto learned = [&](const std::string& graph) {
    return EncodeModel(Pin(graph).models.for_orfp->learned());
  };
  EXPECT_TRUE(learned("g") == learned("without"));
}

}  // namespace
}  // namespace linkrec
