// What the ranker learns from attributes, on a graph whose communities one of them tells.

#include "core/models/model_codec.h"
#include "core/recommend/list_query.h"
#include "core/scorers/ranker/allowance.h"
#include "core/training/evaluator.h"
#include "core/training/ranker/attribute_choice.h"
#include "tests/support/planted_graph.h"
#include "tests/training/trained.h"

namespace linkrec {
namespace {

constexpr int kNodes = 480;
constexpr int kClubs = 16;

std::string Club(int number) { return "club" + std::to_string(number % kClubs); }

// Only the club says anything about links.
Graph GraphWithClubs(bool timed, bool undirected = false) {
  Graph graph =
      GraphOf(PlantedLinks({.nodes = kNodes, .links = 4500, .communities = kClubs, .timed = timed}),
              undirected);
  std::vector<AttributeEdit> edits;
  for (int node = 0; node < kNodes; ++node) {
    const std::string name = "n" + std::to_string(node);
    edits.push_back({name,
                     {{"club", {}, {Club(node)}},
                      {"mail", {}, {name}},
                      {"planet", {}, {"earth"}},
                      {"club number", AttributeKind::kNumber, {}, node % kClubs}}});
  }
  graph.Apply(edits);
  return graph;
}

Graph WithFilterOnly(Graph graph, const std::string& name) {
  Attributes attributes = graph.attributes();
  attributes.Define(name, AttributeKind::kText).filter_only = true;
  graph.ReplaceAttributes(std::move(attributes));
  return graph;
}

class LearnedAttributesTest : public testing::TestWithParam<bool> {
 protected:
  ExplainedList ListFor(const Graph& graph, const std::string& user,
                        const std::vector<AttributeValues>& supposed = {}) {
    const View view{.graph = Borrowed(graph), .public_graph = Borrowed(graph)};
    return RecommendTo(recommender_, view, AnswererOn(graph, model_), user,
                       {.length = 10, .attributes = supposed});
  }

  // Returns the share of the suggestions for a newcomer of each club that are of that club.
  double ShareFromOwnClub(const Graph& graph) {
    double share = 0;
    for (int club = 0; club < kClubs; ++club) {
      for (const Suggestion& item : ListFor(graph, "new", {{"club", {}, {Club(club)}}}).suggestions)
        share += graph.attributes().Find("club")->texts.TextsOf(item.node)[0] == Club(club)
                     ? 0.1 / kClubs
                     : 0;
    }
    return share;
  }

  static std::vector<std::pair<NodeId, double>> Scores(const ExplainedList& list) {
    std::vector<std::pair<NodeId, double>> scores;
    scores.reserve(list.suggestions.size());
    for (const Suggestion& item : list.suggestions)
      scores.emplace_back(item.node, item.estimate.score);
    return scores;
  }

  const Graph graph_ = GraphWithClubs(GetParam());
  std::shared_ptr<const LiveModel> model_ = TrainedForAuto(graph_);
  Recommender recommender_;
};

INSTANTIATE_TEST_SUITE_P(Timed, LearnedAttributesTest, testing::Bool());

TEST_P(LearnedAttributesTest, ANewcomerGetsItsOwnClubUntilThatMayOnlyFilter) {
  EXPECT_THAT(model_->info().ranker().attributes(), testing::ElementsAre("club"));
  EXPECT_EQ(model_->ranker()->timed(), GetParam());
  EXPECT_GT(ShareFromOwnClub(graph_), 0.7);

  Graph stored = graph_;
  const std::vector<AttributeValues> values = {{"club", {}, {Club(3)}}};
  stored.Apply(std::vector<AttributeEdit>{{"new", values}});
  const ExplainedList supposed = ListFor(graph_, "new", values);
  EXPECT_EQ(supposed.suggestions[0].origin, Origin::kAttributes);
  EXPECT_EQ(Scores(ListFor(stored, "new")), Scores(supposed));

  const Graph restricted = WithFilterOnly(graph_, "club");
  EXPECT_NEAR(ShareFromOwnClub(restricted), 1.0 / kClubs, 1e-6);

  const std::string bytes = EncodeModel(model_->learned());
  EXPECT_EQ(bytes.find(Club(3)), std::string::npos) << "a model holds no value";
  model_ = CaughtUp({model_->info(), Must(DecodeModel(bytes, 1))}, graph_);
  EXPECT_EQ(Scores(ListFor(graph_, "new", values)), Scores(supposed));
}

TEST_P(LearnedAttributesTest, ClaimingValuesBuysFewPlacesButAnHonestAccountIsJudged) {
  Graph graph = graph_;
  AttributeValues all_clubs{"club"};
  for (int club = 0; club < kClubs; ++club) all_clubs.texts.push_back(Club(club));
  graph.Apply(
      std::vector<AttributeEdit>{{"greedy", {all_clubs}}, {"honest", {{"club", {}, {Club(0)}}}}});
  const Answerer answerer = AnswererOn(graph, model_);
  Neighborhood neighborhood;
  std::map<std::string, int> judged;
  for (NodeId user = 0; user < graph_.node_count(); ++user) {
    neighborhood.Walk(*answerer.profiles, user, model_->ranker()->attributes);
    for (const std::string name : {"greedy", "honest"})
      judged[name] += neighborhood.MayBeJudged(graph.Find(name)) ? 1 : 0;
  }
  EXPECT_LT(judged["greedy"], 2 * kFreeLinks);
  EXPECT_GT(judged["honest"], kFreeLinks / 2);
}

TEST(Kin, NeitherFakesNorIdleAccountsChangeWhomTheyFollow) {
  for (const bool undirected : {false, true}) {
    Graph honest = GraphWithClubs(/*timed=*/false, undirected);
    std::vector<AttributeEdit> edits = {{"new", {{"club", {}, {Club(0)}}}}};
    honest.Apply(edits);
    Graph graph = honest;
    Batch links;
    for (int i = 0; i < 1500; ++i) {
      edits.push_back({"fake" + std::to_string(i), edits[0].attributes});
      if (i < 60) links.Add(edits.back().node, "spam");
    }
    graph.Apply(edits);
    graph.Apply(std::move(links));
    const std::vector<LearnedAttribute> attributes = ChooseAttributes(honest, 1);
    const auto share_following = [&](const Graph& served, const Graph& trained_on,
                                     const char* name) {
      const NodeProfiles profiles(Borrowed(served), {.trust = Trust::Of(trained_on)});
      Kinship kinship;
      kinship.Walk(profiles, served.Find("new"), attributes);
      return kinship.SignalsOf(served.Find(name))[kKinFollow];
    };
    const float honest_share = share_following(honest, honest, "n0");
    EXPECT_GT(honest_share, 0.1);
    for (const Graph* trained_on : {&honest, &graph}) {
      EXPECT_EQ(share_following(graph, *trained_on, "spam"), 0);
      EXPECT_NEAR(share_following(graph, *trained_on, "n0"), honest_share, 0.02);
    }
  }
}

TEST(ChooseAttributes, TakesTheMostTellingUpToTheLimitAndNoneThatIsChance) {
  Graph graph = GraphWithClubs(/*timed=*/false);
  const auto add = [&](const std::string& name, const std::function<int(int)>& value_of) {
    std::vector<AttributeEdit> edits(kNodes);
    for (int node = 0; node < kNodes; ++node)
      edits[node] = {"n" + std::to_string(node), {{name, {}, {std::to_string(value_of(node))}}}};
    graph.Apply(edits);
  };
  std::mt19937 random(1);
  for (int i = 0; i < 20; ++i)
    add("chance" + std::to_string(i), [&](int) { return random() % (2 + i * i); });
  EXPECT_THAT(ChooseAttributes(graph, 1), testing::SizeIs(1));

  for (int i = 0; i < 10; ++i) add("wing" + std::to_string(i), [](int node) { return node % 2; });
  const std::vector<LearnedAttribute> chosen = ChooseAttributes(graph, 1);
  ASSERT_EQ(chosen.size(), kMostLearnedAttributes);
  EXPECT_EQ(chosen[0].name, "club");
  EXPECT_EQ(ChooseAttributes(WithFilterOnly(graph, "club"), 1)[0].name, "wing0");
}

TEST(ChooseAttributes, TakesOneThatOnlyTellsWhomItsHoldersFollow) {
  std::vector<NamedEdit> links;
  std::vector<AttributeEdit> edits;
  for (int fan = 0; fan < 300; ++fan) {
    const std::string name = "fan" + std::to_string(fan);
    links.push_back({name, "star of " + Club(fan)});
    edits.push_back({name, {{"club", {}, {Club(fan)}}}});
  }
  Graph graph = GraphOf(links);
  graph.Apply(edits);
  ASSERT_THAT(ChooseAttributes(graph, 1), testing::SizeIs(1));
  EXPECT_GT(ChooseAttributes(graph, 1)[0].weight, 1);
}

TEST(Evaluate, WithoutAttributesANewcomerToADenseGraphDoesAsWellAsWithThePopular) {
  v1::EvaluationSettings settings;
  settings.add_scorers(v1::SCORER_RANKER);
  const v1::Evaluation result =
      Must(Evaluate(GraphOf(PlantedLinks({.nodes = 500, .links = 12'000})), settings, {}));
  EXPECT_GT(result.newcomers().precision(), 0.85 * result.newcomers().popular_precision());
  EXPECT_THAT(result.attribute_gains(), testing::IsEmpty());
}

TEST(Evaluate, ReportsNewcomersApartAndWhatEachAttributeAdds) {
  v1::EvaluationSettings settings;
  settings.add_scorers(v1::SCORER_AUTO);
  const v1::Evaluation result = Must(Evaluate(GraphWithClubs(/*timed=*/false), settings, {}));
  EXPECT_GT(result.newcomers().users(), 20);
  EXPECT_GT(result.newcomers().precision(), 2 * result.newcomers().popular_precision());
  std::vector<std::pair<std::string, bool>> helps_newcomers;
  for (const v1::AttributeGain& gain : result.attribute_gains()) {
    helps_newcomers.emplace_back(gain.attribute(),
                                 gain.newcomer_precision() > gain.newcomer_precision_margin());
    EXPECT_EQ(gain.learned(), helps_newcomers.back().second);
  }
  using testing::Pair;
  EXPECT_THAT(helps_newcomers, testing::ElementsAre(Pair("", true), Pair("club", true),
                                                    Pair("mail", false), Pair("planet", false)));
}

}  // namespace
}  // namespace linkrec
