#include "core/results/discount_fit.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/random.h"
#include "core/recommend/discount.h"

namespace linkrec {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr auto kRecoveryDays = std::to_array({0.25, 1.0, 3.0, 7.0, 30.0});
// Another recovery time than the default must raise the logarithm of the likelihood by this much.
constexpr double kEdgeOfDefault = 2;
constexpr size_t kMostExamples = 300'000;
constexpr double kPriorPrecision = 4;
constexpr int kNewtonSteps = 12;
// Merits that say next to nothing would otherwise make the discount as great as can be.
constexpr double kLeastMeritWeight = 0.25;

struct Example {
  // Returns what the three weights are multiplied with.
  Vector3d Features(size_t recovery) const { return {merit, -log_rank, -exposures[recovery]}; }

  float merit;
  float log_rank;
  bool followed;
  std::array<float, kRecoveryDays.size()> exposures{};
};

// The lists that have led to a follow.
struct Examples {
  void AddList(const History& history, const History::List& list,
               std::span<const Impression> shown) {
    std::vector<Example> own;
    absl::flat_hash_map<NodeId, size_t> indexes;
    for (const Impression& one : shown) {
      // The merit of such a slot is on another scale.
      if (one.origin == static_cast<uint8_t>(Origin::kSmall)) continue;
      indexes[one.account] = own.size();
      own.push_back({static_cast<float>(one.merit()), std::log(1.0F * one.rank), one.followed});
    }
    history.ForEachList([&](const History::List& earlier, std::span<const Impression> before) {
      if (earlier.id >= list.id) return;
      for (const Impression& one : before) {
        const auto found = indexes.find(one.account);
        if (found == indexes.end()) continue;
        for (size_t i = 0; i < kRecoveryDays.size(); ++i) {
          own[found->second].exposures[i] +=
              ExposureAfter(list.shown_at - earlier.shown_at, kRecoveryDays[i]);
        }
      }
    });
    const uint64_t follows = std::ranges::count(own, true, &Example::followed);
    if (follows == 0) return;
    if (std::ranges::adjacent_find(own, std::not_equal_to(), &Example::exposures) != own.end())
      telling_follows += follows;
    size += own.size();
    lists.push_back(std::move(own));
  }

  void AddHistory(const History& history) {
    // The older lists of a history that has lost its start would pass repeats off as first
    // showings.
    const History::List* first =
        history.lists.data() + (history.dropped == 0 ? 0 : history.lists.size() / 2);
    history.ForEachList([&](const History::List& list, std::span<const Impression> shown) {
      if (&list >= first && std::ranges::any_of(shown, [](Impression one) { return one.followed; }))
        AddList(history, list, shown);
    });
  }

  std::vector<std::vector<Example>> lists;
  size_t size = 0;
  // The follows in lists whose accounts differ in their exposure.
  uint64_t telling_follows = 0;
};

Examples ExamplesOf(const Impressions& impressions) {
  std::vector<NodeId> users;
  for (NodeId user = 0; user < impressions.user_limit(); ++user) {
    if (impressions.Of(user) != nullptr) users.push_back(user);
  }
  std::ranges::sort(users, {}, [](NodeId user) { return Random{user}(); });
  Examples examples;
  for (const NodeId user : users) {
    if (examples.size < kMostExamples) examples.AddHistory(*impressions.Of(user));
  }
  return examples;
}

// The logarithm of the posterior at some weights, its gradient, and minus its Hessian.
struct Posterior {
  void AddList(std::span<const Example> list, size_t recovery) {
    double sum = 0;
    double follows = 0;
    Vector3d mean = Vector3d::Zero();
    Matrix3d square = Matrix3d::Zero();
    for (const Example& example : list) {
      const Vector3d features = example.Features(recovery) - list[0].Features(recovery);
      const double log_chance = std::clamp(weights.dot(features), -300.0, 300.0);
      const double chance = std::exp(log_chance);
      sum += chance;
      mean += chance * features;
      square += chance * features * features.transpose();
      if (!example.followed) continue;
      ++follows;
      value += log_chance;
      gradient += features;
    }
    mean /= sum;
    value -= follows * std::log(sum);
    gradient -= follows * mean;
    curvature += follows * (square / sum - mean * mean.transpose());
  }

  Vector3d weights;
  double value;
  Vector3d gradient;
  Matrix3d curvature;
};

Vector3d PriorMean() { return {1, 0, -std::log1p(-Arrangement().discount)}; }

Posterior PosteriorAt(const Vector3d& weights, const Examples& examples, size_t recovery) {
  const Vector3d offset = weights - PriorMean();
  Posterior posterior{weights, -kPriorPrecision * offset.squaredNorm() / 2,
                      -kPriorPrecision * offset, kPriorPrecision * Matrix3d::Identity()};
  for (const std::vector<Example>& list : examples.lists) posterior.AddList(list, recovery);
  return posterior;
}

// The posterior is concave, so Newton's method finds its peak if steps that overshoot are halved.
Posterior Peak(const Examples& examples, size_t recovery) {
  Posterior best = PosteriorAt(PriorMean(), examples, recovery);
  double stride = 1;
  for (int step = 0; step < kNewtonSteps; ++step) {
    const Vector3d move = stride * best.curvature.llt().solve(best.gradient);
    if (move.norm() < 1e-4) break;
    const Posterior next = PosteriorAt(best.weights + move, examples, recovery);
    stride = next.value > best.value ? 1 : stride / 2;
    if (next.value > best.value) best = next;
  }
  return best;
}

}  // namespace

std::optional<LearnedDiscount> FitDiscount(const Impressions& impressions) {
  const Examples examples = ExamplesOf(impressions);
  if (examples.telling_follows < kFewestFollowsToLearn) return std::nullopt;
  LearnedDiscount learned{.follows = examples.telling_follows};
  double best = -std::numeric_limits<double>::infinity();
  for (size_t recovery = 0; recovery < kRecoveryDays.size(); ++recovery) {
    const Posterior peak = Peak(examples, recovery);
    const bool is_default = kRecoveryDays[recovery] == Arrangement().recovery_days;
    const double value = peak.value + (is_default ? kEdgeOfDefault : 0);
    if (value <= best) continue;
    best = value;
    const double log_kept = -peak.weights[2] / std::max(peak.weights[0], kLeastMeritWeight);
    learned.discount = std::clamp(-std::expm1(log_kept), 0.0, kMaxDiscount);
    learned.recovery_days = kRecoveryDays[recovery];
  }
  return learned;
}

}  // namespace linkrec
