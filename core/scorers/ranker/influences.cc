#include "core/scorers/ranker/influences.h"

#include <algorithm>
#include <cmath>

namespace linkrec {
namespace {

constexpr double kLeastEffect = 0.01;
constexpr int kSubjects = static_cast<int>(Subject::kAttributes) + 1;

std::string_view InWords(Subject subject) {
  switch (subject) {
    case Subject::kOfSource:
      break;
    case Subject::kFollowers:
      return "how many follow it";
    case Subject::kOwnFollows:
      return "how many it follows, and how many of its links are mutual";
    case Subject::kLatelyFollowed:
      return "how lately it has gained followers";
    case Subject::kLatelyActive:
      return "how lately it has followed others";
    case Subject::kFollowsUser:
      return "whether it follows the user";
    case Subject::kFollowedByFollowed:
      return "how far those whom the user follows follow it";
    case Subject::kSameFollows:
      return "how far it follows the same accounts as the user";
    case Subject::kSameFollowers:
      return "how far it has the same followers as the user";
    case Subject::kFollowsFollowers:
      return "how far it follows the user's followers";
    case Subject::kSimilarUsers:
      return "how far users like this one follow it";
    case Subject::kNearness:
      return "how near the two are, along links in any direction";
    case Subject::kAttributes:
      return "its attributes, and those of its followers";
  }
  return "the user's own links";
}

}  // namespace

std::vector<Influence> InfluencesOn(const Ranker& ranker, const Neighborhood& neighborhood,
                                    NodeId target, std::span<const NodeId> rivals) {
  if (!neighborhood.MayBeJudged(target) || rivals.empty()) return {};
  const Eigen::VectorXf average = PairFeatures(neighborhood, rivals).rowwise().mean();
  // Each subject has a column, in which its rows are replaced. The last column stays as it is.
  Eigen::MatrixXf features = PairFeatures(neighborhood, {&target, 1}).replicate(1, kSubjects + 1);
  for (int row = 0; row < features.rows(); ++row)
    features(row, static_cast<int>(SubjectOf(row, ranker.timed()))) = average[row];
  Network::Pass pass;
  ranker.network.Forward(features, pass);
  ranker.calibration.Apply(pass);

  std::vector<Influence> influences;
  for (int subject = 0; subject < kSubjects; ++subject) {
    const double effect = pass.log_odds[kSubjects] - pass.log_odds[subject];
    if (std::abs(effect) >= kLeastEffect)
      influences.push_back({InWords(static_cast<Subject>(subject)), effect});
  }
  std::ranges::sort(influences, std::greater(),
                    [](const Influence& one) { return std::abs(one.effect); });
  return influences;
}

}  // namespace linkrec
