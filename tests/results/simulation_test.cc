// Seeded simulations. Their users are made up, so they show that the methods work where their
// assumptions hold, and say nothing about how real people behave.

#include <cmath>
#include <iostream>
#include <random>

#include "core/base/random.h"
#include "core/recommend/list_query.h"
#include "core/results/discount_fit.h"
#include "core/results/intervals.h"
#include "core/results/reports.h"
#include "tests/support/planted_graph.h"
#include "tests/training/trained.h"

namespace linkrec {
namespace {

constexpr Time kStart = 1'700'000'000;
constexpr Planted kPlanted{.nodes = 800, .links = 8000, .communities = 8};

// Users who visit on most days, are shown ten accounts, and follow some.
class Town {
 public:
  // Each earlier showing costs an account `tiring` of its chance, which wears off in three days.
  // The engine is told neither number.
  Town(const View& start, double tiring, uint64_t seed)
      : view_(start), graph_(*start.graph), tiring_(tiring), seed_(seed) {}

  // Returns the follows that are credited.
  uint64_t Live(int days, const Arrangement& arrangement) {
    for (int day = 0; day < days; ++day) {
      view_.graph = view_.public_graph = std::make_shared<const Graph>(graph_);
      view_.feedback = std::make_shared<const Feedback>(feedback_);
      const Answerer answerer = Must(Answerer::Choose(view_, Scorer::kAuto));
      const Time now = kStart + day * kSecondsADay;
      std::vector<LinkEdit> follows;
      for (NodeId user = 0; user < graph_.node_count(); ++user) {
        if (Random{seed_, user, 1, static_cast<uint64_t>(day)}.Uniform() < 0.75)
          Visit(user, answerer,
                {.length = 10, .restrictions = {.now = now}, .arrangement = arrangement}, follows);
      }
      feedback_.impressions.Settle();
      graph_.Apply(follows);
      for (const LinkEdit& link : follows)
        feedback_.CreditFollow(graph_, {link.source, link.target}, now);
    }
    return ResultsOf(feedback_).total().followed();
  }

  const Feedback& feedback() const { return feedback_; }

 private:
  int CommunityOf(NodeId node) const {
    return std::stoi(std::string(graph_.Name(node).substr(1))) % kPlanted.communities;
  }

  // Users differ in how much they follow, and prefer their own community, accounts that their
  // friends follow, and the top of the list.
  double Chance(NodeId user, NodeId account, uint32_t friends, size_t index, Time now) {
    double exposure = 0;
    for (const Time time : shown_[{user, account}])
      exposure += std::exp2((time - now) / (3.0 * kSecondsADay));
    const double eagerness = 0.04 * Random{seed_, user, 2}.Uniform();
    const double taste = 2 * Random{seed_, user, 3, account}.Uniform();
    return eagerness * taste * (CommunityOf(user) == CommunityOf(account) ? 1 : 0.2) *
           (1 + friends) * std::pow(1 - tiring_, exposure) / (1 + 0.1 * index);
  }

  void Visit(NodeId user, const Answerer& answerer, const ListQuery& query,
             std::vector<LinkEdit>& follows) {
    const Time now = query.restrictions.now;
    const ExplainedList list = RecommendTo(recommender_, view_, answerer, graph_.Name(user), query);
    feedback_.Record(graph_, user,
                     {.id = ListIdAt(now * 1'000'000), .items = ItemsOf(graph_, list.suggestions)},
                     now);
    for (size_t i = 0; i < list.suggestions.size(); ++i) {
      const NodeId account = list.suggestions[i].node;
      if (Random{seed_, user, 4, account, static_cast<uint64_t>(now)}.Uniform() <
          Chance(user, account, list.reasons[i].followed_by_count, i, now))
        follows.push_back({user, account, kNoTime});
      shown_[{user, account}].push_back(now);
    }
  }

  View view_;
  Graph graph_;
  Feedback feedback_;
  Recommender recommender_;
  std::map<NodePair, std::vector<Time>> shown_;
  const double tiring_;
  const uint64_t seed_;
};

class DiscountSimulation : public testing::TestWithParam<bool> {
 protected:
  static constexpr int kDays = 12;

  DiscountSimulation() {
    start_.graph = start_.public_graph =
        std::make_shared<const Graph>(GraphOf(PlantedLinks(kPlanted)));
    if (!GetParam()) return;
    start_.models.for_auto = TrainedForAuto(*start_.graph);
    EXPECT_NE(start_.models.for_auto->ranker(), nullptr);
  }

  LearnedDiscount Learn(double tiring) const {
    Town town(start_, tiring, 1);
    town.Live(1, {});
    EXPECT_FALSE(FitDiscount(town.feedback().impressions)) << "nothing has been repeated yet";
    Town longer(start_, tiring, 1);
    longer.Live(kDays, {});
    return FitDiscount(longer.feedback().impressions).value();
  }

  // These users are others than those that the discount was learned from.
  uint64_t Follows(double tiring, const Arrangement& arrangement) const {
    return Town(start_, tiring, 2).Live(kDays, arrangement);
  }

  View start_;
};

INSTANTIATE_TEST_SUITE_P(WithRanker, DiscountSimulation, testing::Bool());

TEST_P(DiscountSimulation, TheLearnedDiscountGainsFollowsAndSparesUsersWhoDoNotTire) {
  for (const double tiring : {0.0, 0.2, 0.5}) {
    const LearnedDiscount learned = Learn(tiring);
    const uint64_t none = Follows(tiring, {.discount = 0});
    const uint64_t usual = Follows(tiring, {});
    const uint64_t own = Follows(tiring, {learned.discount, learned.recovery_days});
    std::cout << fmt::format(
        "tiring {}: learned {:.2f} and {} days; follows with none {}, default {}, learned {}\n",
        tiring, learned.discount, learned.recovery_days, none, usual, own);
    EXPECT_GT(own, (tiring == 0 ? 0.93 : tiring < 0.5 ? 1 : 1.3) * none);
    EXPECT_GT(own, 0.93 * usual);
    if (tiring == 0 && !GetParam()) {
      EXPECT_LT(learned.discount, 0.1);
    }
  }
}

// An experiment among users who differ widely in how often they come and how much they follow, and
// who follow less as time goes on.
class Trial {
 public:
  // The second arm's users follow `lift` times as much.
  Trial(const Graph& graph, uint64_t seed, double lift, uint32_t first_weight = 1)
      : graph_(graph), lift_(lift), random_{seed} {
    feedback_.Start({.name = fmt::format("trial-{}", seed), .arms = {{"a", first_weight}, {"b"}}});
    std::lognormal_distribution<double> spread(0, 1);
    for (NodeId user = 0; user < graph.node_count(); ++user) {
      const auto arm = feedback_.running_experiment()->ArmOf(graph.Name(user));
      users_.push_back({static_cast<uint8_t>(arm), 0.15 * spread(random_), 0.05 * spread(random_)});
    }
  }

  // Looks at the report after each of 20 days, and returns the first finding.
  v1::Finding Run() {
    for (Time now = kStart; now < kStart + 20 * kSecondsADay; now += kSecondsADay) {
      std::vector<LinkEdit> follows;
      for (NodeId user = 0; user < users_.size(); ++user) {
        if (random_.Uniform() < users_[user].visiting) Visit(user, now, follows);
      }
      graph_.Apply(follows);
      for (const LinkEdit& link : follows)
        feedback_.CreditFollow(graph_, {link.source, link.target}, now);
      const v1::Finding finding = ReportOn(*feedback_.running_experiment()).arms(1).finding();
      if (finding != v1::FINDING_TOO_EARLY) return finding;
    }
    return v1::FINDING_TOO_EARLY;
  }

 private:
  struct User {
    uint8_t arm;
    double visiting;
    double following;
    NodeId next_account = 0;
  };

  void Visit(NodeId user, Time now, std::vector<LinkEdit>& follows) {
    User& own = users_[user];
    ServedList list{.id = ListIdAt(now * 1'000'000), .experiment = 1, .arm = own.arm};
    for (uint16_t rank = 1; rank <= 4; ++rank) {
      const NodeId account = (user + ++own.next_account) % users_.size();
      list.items.push_back({{account, rank}, account});
      if (random_.Uniform() < own.following * (own.arm == 1 ? lift_ : 1))
        follows.push_back({user, account, kNoTime});
    }
    own.following *= 0.95;
    feedback_.Record(graph_, user, list, now);
  }

  Graph graph_;
  const double lift_;
  Random random_;
  Feedback feedback_;
  std::vector<User> users_;
};

Graph UsersWithoutLinks(int count) {
  Graph graph;
  for (int user = 0; user < count; ++user) graph.Mention(fmt::format("user-{}", user));
  return graph;
}

TEST(ExperimentSimulation, FindsAPlantedDifferenceOfAFifth) {
  const Graph graph = UsersWithoutLinks(20'000);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    EXPECT_EQ(Trial(graph, seed, 1.2).Run(), v1::FINDING_BETTER) << seed;
    EXPECT_EQ(Trial(graph, seed, 0.8).Run(), v1::FINDING_WORSE) << seed;
  }
}

TEST(ExperimentSimulation, EqualArmsRarelyEverClaimADifference) {
  const Graph graph = UsersWithoutLinks(2000);
  for (const uint32_t first_weight : {1, 9}) {
    int claims = 0;
    for (uint64_t seed = 0; seed < 200; ++seed)
      claims += Trial(graph, seed, 1, first_weight).Run() == v1::FINDING_TOO_EARLY ? 0 : 1;
    std::cout << fmt::format("weights {} to 1: {} of 200 claim one\n", first_weight, claims);
    EXPECT_LE(claims, 14);
  }
}

TEST(IntervalsTest, HaveTheValuesOfTheirFormulas) {
  const Interval rate = RateInterval({.shown = 100, .followed = 10});
  EXPECT_NEAR(rate.low, 0.05523, 1e-5);
  EXPECT_NEAR(rate.high, 0.17437, 1e-5);
  EXPECT_EQ(RateInterval({.shown = 10}).low, 0);

  // Half of each arm's users have two follows, so the variance is 200 / 199, and t is 2.
  const Arm arm{.users = 200, .outcome = {.followed = 200}, .squared_follows = 400};
  Experiment experiment{.arms = {arm, arm}};
  EXPECT_NEAR(DifferenceInterval(experiment, 1).value().high,
              std::sqrt(2.0 / 199 * 1.5 * std::log(3.0 * 400)), 1e-12);
  experiment.arms[1].users = 99;
  EXPECT_FALSE(DifferenceInterval(experiment, 1));
}

TEST(ArmsTest, FollowTheWeightsAndNeverChange) {
  Experiment experiment{.name = "first", .arms = {{"a", 3}, {"b", 1}}};
  Experiment other = experiment;
  other.name = "second";
  std::array<int, 4> counts{};
  std::string arms;
  for (int user = 0; user < 16'000; ++user) {
    const std::string id = std::to_string(user);
    ++counts.at(2 * experiment.ArmOf(id) + other.ArmOf(id));
    if (user < 24) arms += std::to_string(experiment.ArmOf(id));
  }
  EXPECT_NEAR(counts[0], 9000, 200);
  EXPECT_NEAR(counts[3], 1000, 100);
  // Replicas of two versions must agree while they are upgraded.
  EXPECT_EQ(arms, "000000110011000010100000");
}

}  // namespace
}  // namespace linkrec
