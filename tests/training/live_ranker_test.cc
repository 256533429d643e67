// What the ranker learns by replay, and how training judges it.

#include <cmath>
#include <deque>

#include "core/recommend/candidate_pool.h"
#include "core/recommend/list_query.h"
#include "core/training/evaluator.h"
#include "core/training/model_training.h"
#include "core/training/ranker/calibration_fit.h"
#include "tests/support/planted_graph.h"
#include "tests/support/status.h"
#include "tests/training/trained.h"

namespace linkrec {
namespace {

constexpr int kUsers = 400;

std::string User(uint64_t number) { return "n" + std::to_string(number); }

// Users follow at random, but half of the follows go to one of the last ten who have followed
// someone. So only the moment of asking says anything.
std::vector<NamedEdit> Conversation(int users = kUsers) {
  Random random{1};
  std::vector<NamedEdit> links = {{"n0", "n1", 1'700'000'000}};
  while (links.size() < 6000) {
    const NamedEdit link{
        User(random.Below(users)),
        random() % 2 == 0
            ? links[links.size() - 1 - random.Below(std::min<size_t>(links.size(), 10))].source
            : User(random.Below(users)),
        links.back().time + 1};
    if (link.source != link.target) links.push_back(link);
  }
  return links;
}

TEST(LiveRanker, LearnsWhatHappenedJustNowAndReportsWhatAnEvaluationFinds) {
  Graph graph = GraphOf(Conversation());
  const auto model = TrainedForAuto(graph);
  const v1::RankerReport& report = model->info().ranker();
  EXPECT_TRUE(report.replayed());
  EXPECT_GT(report.validation_recall(), 3 * report.best_closed_form_recall());

  v1::EvaluationSettings settings;
  settings.add_scorers(v1::SCORER_AUTO);
  const v1::Evaluation evaluation = Must(Evaluate(graph, settings, {}));
  const v1::ListQuality& lists = evaluation.scorers(0).lists(0);
  EXPECT_GT(evaluation.replay_steps(), 90);
  EXPECT_NEAR(lists.recall(), report.validation_recall(), lists.recall_margin());
  EXPECT_GT(evaluation.candidate_recall(), lists.recall());
  settings.set_frozen(true);
  EXPECT_LT(Must(Evaluate(graph, settings, {})).scorers(0).lists(0).recall(), lists.recall() / 2);

  Graph later = graph;
  const NodeId asker = graph.Find("n0");
  NodeId speaker = 1;
  while (graph.HasLink(asker, speaker) || graph.HasLink(speaker, 2) || speaker == 2) ++speaker;
  const auto list = [&](const Graph& state) {
    return Recommender().TopNodes(state, AnswererOn(state, model), asker, 10);
  };
  later.Apply(std::vector<LinkEdit>{{speaker, 2, 1'700'100'000}});
  EXPECT_THAT(list(graph), testing::Not(testing::Contains(speaker)));
  EXPECT_THAT(list(later), testing::Contains(speaker));
}

// A long list, with its larger pool, is the twin of a short one.
TEST(LiveRanker, AShortListHasFewerCandidatesAndMissesFewOfTheBest) {
  const Graph graph = GraphOf(Conversation());
  const Answerer answerer = AnswererOn(graph, TrainedForAuto(graph));
  Recommender recommender;
  Neighborhood neighborhood;
  size_t kept = 0;
  std::array<size_t, 2> candidates{};
  for (NodeId user = 0; user < 100; ++user) {
    const auto top = [&](size_t length) {
      std::vector<NodeId> list = recommender.TopNodes(graph, answerer, user, length);
      EXPECT_EQ(list.size(), length);
      list.resize(10);
      return list;
    };
    const std::vector<NodeId> best = top(kUsualLength);
    EXPECT_EQ(top(10), top(kShortLength));
    for (const NodeId node : top(10)) kept += std::ranges::count(best, node);
    neighborhood.Walk(*answerer.profiles, user);
    candidates[0] += CandidatePool(neighborhood, CandidateFilter(graph, user), 10).size();
    candidates[1] += CandidatePool(neighborhood, CandidateFilter(graph, user), 100).size();
  }
  EXPECT_GE(kept, 980);
  EXPECT_LT(candidates[0], 0.9 * candidates[1]);
}

// Each follow is answered within the same second and never later, so nothing older tells of it.
TEST(LiveRanker, LinksWithEqualTimesDoNotRevealEachOther) {
  Random random{2};
  std::vector<NamedEdit> links;
  for (Time time = 1'700'000'000; links.size() < 6000; ++time) {
    const uint64_t one = random.Below(kUsers);
    const uint64_t other = (one + 1 + random.Below(kUsers - 1)) % kUsers;
    links.insert(links.end(), {{User(one), User(other), time}, {User(other), User(one), time}});
  }
  const v1::RankerReport report = TrainedForAuto(GraphOf(links))->info().ranker();
  EXPECT_TRUE(report.replayed());
  EXPECT_LT(report.validation_recall(), 0.06);
}

TEST(LiveRanker, SeedsAreNewerThanEveryLinkEvenOneThatIsDatedAhead) {
  const Graph graph = GraphOf(PlantedLinks({.timed = true}));
  const View view{.graph = Borrowed(graph),
                  .public_graph = Borrowed(graph),
                  .models = {.for_auto = TrainedForAuto(graph)}};
  Recommender recommender;
  const auto best_score = [&](Time now) {
    const ListQuery query{.restrictions = {.now = now}, .seeds = {graph.Find("n3")}};
    return RecommendTo(recommender, view, Must(Answerer::Choose(view, Scorer::kRanker)), "new",
                       query)
        .suggestions.at(0)
        .estimate.score;
  };
  EXPECT_EQ(best_score(1'700'000'000), best_score(1'750'000'000));
}

TEST(LiveRanker, ANewOneThatIsClearlyWorseIsDropped) {
  const std::vector<NamedEdit> conversation = Conversation();
  const auto served = TrainedForAuto(GraphOf(conversation));
  const v1::RankerReport again =
      Must(TrainAutoModel(GraphOf(conversation), 2, {}, served.get(), {})).info().ranker();
  EXPECT_FALSE(again.has_previous_recall());
  EXPECT_EQ(again.kept_from_version(), 0);

  // A long spell in which the times say nothing is all that a new ranker can learn from.
  std::vector<NamedEdit> links;
  Random random{3};
  for (Time time = 1'600'000'000; links.size() < 9000; ++time)
    links.push_back(
        {User(random.Below(kUsers / 2) * 2), User(random.Below(kUsers / 2) * 2 + 1), time});
  for (size_t i = 0; i < 900; ++i) links.emplace_back(conversation[i]).time += 1'000'000;
  const Graph graph = GraphOf(links);
  const LiveModel next = Must(TrainAutoModel(graph, 2, {}, served.get(), {}));
  EXPECT_EQ(next.info().ranker().kept_from_version(), served->info().version());
  EXPECT_EQ(next.info().ranker().validation_recall(), next.info().ranker().previous_recall());
  ASSERT_NE(next.ranker(), nullptr);
  EXPECT_TRUE(next.ranker()->network.parts == served->ranker()->network.parts);
  EXPECT_EQ(next.ranker()->trust->codes, Trust::Of(graph)->codes);
}

// Unfollowing and following again makes links the newest as often as a spammer likes.
TEST(LiveRanker, BeingJustActiveReachesStrangersOnlyAsFarAsItIsEarned) {
  const std::vector<NamedEdit> honest = Conversation(3 * kUsers);
  const auto model = TrainedForAuto(GraphOf(honest));
  // The model remembers the graph that it was last asked about.
  std::deque<Graph> graphs;
  const auto lists_entered = [&](int followers, int follows) {
    std::vector<NamedEdit> links = honest;
    for (int i = 0; i < followers; ++i) links.push_back({User(i), "busy", honest[0].time});
    for (int i = 1; i <= follows; ++i)
      links.push_back({"busy", User(100 + i), honest.back().time + i});
    const Graph& graph = graphs.emplace_back(GraphOf(links));
    const Answerer answerer = AnswererOn(graph, model);
    Recommender recommender;
    int entered = 0;
    for (int user = 0; user < kUsers; ++user) {
      entered += std::ranges::count(
          recommender.TopNodes(graph, answerer, graph.Find(User(user)), 10), graph.Find("busy"));
    }
    return entered;
  };
  EXPECT_GT(lists_entered(16, 1), kUsers / 2);
  EXPECT_LT(lists_entered(1, 1), kUsers / 5);
  EXPECT_LT(lists_entered(1, 20), kUsers / 5);
}

// Returns the recall that training reports, once it has been checked against an evaluation.
double AgreedRecall(const Graph& graph) {
  const v1::RankerReport report = TrainedForAuto(graph)->info().ranker();
  v1::EvaluationSettings settings;
  settings.add_scorers(v1::SCORER_AUTO);
  const v1::Evaluation evaluation = Must(Evaluate(graph, settings, {}));
  const v1::ListQuality& lists = evaluation.scorers(0).lists(0);
  EXPECT_TRUE(report.replayed() && evaluation.by_time());
  EXPECT_NEAR(lists.recall(), report.validation_recall(),
              lists.recall_margin() + report.validation_recall_margin());
  return report.validation_recall();
}

TEST(LiveRanker, ALargeTableWithOneTimeDoesNotHideTheHistoryBeforeIt) {
  std::vector<NamedEdit> links = Conversation();
  for (const NamedEdit& link : PlantedLinks())
    links.push_back({link.source, link.target, 1'750'000'000});
  EXPECT_GT(AgreedRecall(GraphOf(links)), 0.2);
}

TEST(LiveRanker, TwoPeriodsAreMeasuredByTimeInTrainingToo) {
  std::vector<NamedEdit> links = PlantedLinks({.nodes = 1600, .links = 16'000});
  for (size_t i = 0; i < links.size(); ++i) links[i].time = i < 14'400 ? 1 : 2;
  EXPECT_GT(AgreedRecall(GraphOf(links)), 0.05);
}

// In a sparse grid no two ends of a link share a neighbor.
TEST(Ranker, TellsNearPairsFromFarOnesWhereNeitherSharesANeighbor) {
  constexpr int kSide = 50;
  Random random{4};
  std::vector<NamedEdit> links;
  for (int node = 0; node < kSide * kSide; ++node) {
    for (const int next : {node + 1, node + kSide}) {
      if (next < kSide * kSide && (next % kSide != 0 || next == node + kSide) && random() % 4 != 0)
        links.push_back({User(node), User(next)});
    }
  }
  v1::EvaluationSettings settings;
  settings.set_auc_only(true);
  settings.add_scorers(v1::SCORER_AUTO);
  settings.add_scorers(v1::SCORER_COMMON_NEIGHBORS);
  const v1::Evaluation evaluation = Must(Evaluate(GraphOf(links, true), settings, {}));
  EXPECT_GT(evaluation.scorers(0).auc(), 0.93);
  EXPECT_NEAR(evaluation.scorers(1).auc(), 0.5, 0.01);
}

class CalibrationTest : public testing::Test {
 protected:
  // The network's output is the last feature minus 10, and the first is one of the source.
  CalibrationTest() {
    network_.scale.setConstant(0.5F);
    network_.scale[0] = std::sqrt(3.0F);
    network_.mean[last_] = 5;
    network_.parts[Network::kFirst](0, last_) = 2;
    network_.parts[Network::kFirstBias](0) = 5;
    network_.parts[Network::kSecond](0, 0) = network_.parts[Network::kOutput](0) = 1;
    network_.parts[Network::kOutputBias](0) = -10;
  }

  Calibration Fit(absl::FunctionRef<float(float output, float source)> truth) const {
    Random random{5};
    std::vector<UserExamples> users(2000);
    for (UserExamples& user : users) {
      Eigen::MatrixXf all = Eigen::MatrixXf::Zero(last_ + 1, 50);
      all.row(0).setConstant(2 * random.Uniform() - 1);
      for (auto features : all.colwise()) {
        features[last_] = 10 * random.Uniform();
        const float chance = 1 / (1 + std::exp(-truth(features[last_] - 10, features[0])));
        user.labels.push_back({random.Uniform() < chance, 0, 1});
      }
      user.features = PackedFeatures(all);
    }
    return FitCalibration(network_, users);
  }

  float Calibrated(const Calibration& calibration, float output, float source) const {
    Eigen::MatrixXf features = Eigen::MatrixXf::Zero(last_ + 1, 1);
    features(0) = source;
    features(last_) = output + 10;
    Network::Pass pass;
    network_.Forward(features, pass);
    calibration.Apply(pass);
    return pass.log_odds[0];
  }

  const int last_ = FeatureCount(/*timed=*/true) - 1;
  Network network_{last_ + 1};
};

TEST_F(CalibrationTest, FindsABentCurveAndTheSourcesShift) {
  const auto truth = [](float output, float source) {
    return std::min(output + 3, 0.4F * (output + 4) - 1) + source;
  };
  const Calibration calibration = Fit(truth);
  for (const float output : {-7.0F, -4.0F, -0.5F}) {
    for (const float source : {-0.8F, 0.8F})
      EXPECT_NEAR(Calibrated(calibration, output, source), truth(output, source), 0.2);
  }
}

TEST_F(CalibrationTest, KeepsTheOrderEvenWhereTheLabelsContradictIt) {
  const Calibration calibration = Fit([](float output, float) { return -std::abs(output + 4); });
  for (int output = -10; output < 2; ++output)
    EXPECT_LT(Calibrated(calibration, output, 0), Calibrated(calibration, output + 0.5F, 0));
}

}  // namespace
}  // namespace linkrec
