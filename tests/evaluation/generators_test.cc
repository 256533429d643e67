#include "core/evaluation/generators.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include "gtest/gtest.h"

namespace linkrec {
namespace {

using Links = std::vector<std::pair<NodeId, NodeId>>;

Links Generate(const SocialGraphSettings& settings) {
  Links links;
  GenerateSocialGraph(settings, [&](NodeId a, NodeId b) { links.emplace_back(a, b); });
  return links;
}

// The naive twin tries all pairs, at the same positions.
TEST(LatentSpaceLinks, AreAsLikelyAsInTheModelAtEveryDistance) {
  std::vector<double> popularity(2000);
  for (size_t i = 0; i < popularity.size(); ++i) popularity[i] = 5 + i % 200;
  std::mt19937_64 random(1);
  std::mt19937_64 same = random;
  std::normal_distribution<double> normal;
  std::vector<double> positions(popularity.size());
  for (double& position : positions) position = normal(same);
  const auto distance = [&](NodeId j, NodeId i) {
    return std::abs(positions[j] - positions[i]) * popularity.size() / popularity[i];
  };

  std::vector<double> expected(5);
  std::vector<double> drawn(5);
  for (NodeId i = 0; i < positions.size(); ++i) {
    for (NodeId j = 0; j < positions.size(); ++j) {
      const double d = distance(j, i);
      if (i != j) expected[std::min(d, 4.0)] += std::exp(-d * d / 2);
    }
  }
  DrawLatentSpaceLinks(popularity, random,
                       [&](NodeId j, NodeId i) { ++drawn[std::min(distance(j, i), 4.0)]; });
  for (size_t band = 0; band < expected.size(); ++band) {
    EXPECT_NEAR(drawn[band], expected[band], 4 * std::sqrt(expected[band])) << band;
  }
}

TEST(SocialGraph, HasTheMeanDegreeAskedForAndNoRepeatsOrSelfLinks) {
  for (const double alpha : {1.5, 2.5, 6.0}) {
    const Links links = Generate({.nodes = 10'000, .mean_degree = 12, .alpha = alpha});
    EXPECT_NEAR(links.size() / 10'000.0, 12, 1.2) << alpha;
    EXPECT_EQ(std::set(links.begin(), links.end()).size(), links.size());
    EXPECT_TRUE(std::ranges::none_of(links, [](auto link) { return link.first == link.second; }));
  }
}

TEST(SocialGraph, DependsOnTheSeedAlone) {
  EXPECT_EQ(Generate({.nodes = 300, .seed = 4}), Generate({.nodes = 300, .seed = 4}));
  EXPECT_NE(Generate({.nodes = 300, .seed = 4}), Generate({.nodes = 300, .seed = 5}));
}

TEST(PaperExamples, HaveTheInDegreesThatDefineThem) {
  const auto in_degrees = [](const PaperExampleSettings& settings) {
    std::set<std::pair<NodeId, NodeId>> links;
    std::vector<int> degrees(settings.nodes);
    GeneratePaperExample(settings, [&](NodeId source, NodeId target) {
      EXPECT_TRUE(source != target && source < settings.nodes &&
                  links.emplace(source, target).second);
      ++degrees.at(target);
    });
    return degrees;
  };
  const std::vector<int> with_hubs = in_degrees({.example = 2, .hubs = 30});
  EXPECT_EQ(std::ranges::count_if(with_hubs, [](int degree) { return degree >= 600; }), 30);
  EXPECT_EQ(std::ranges::count_if(with_hubs, [](int degree) { return degree < 15; }), 970);

  // At alpha = 2, P(1) = 1/ζ(2), about 0.61, and P(2) is a quarter of that.
  const std::vector<int> power_law = in_degrees({.example = 3, .alpha = 2});
  EXPECT_NEAR(std::ranges::count(power_law, 1), 608, 50);
  EXPECT_NEAR(std::ranges::count(power_law, 2), 152, 40);

  // The same seed draws the same law, and a popularity σ means about σ/√2 followers.
  const std::vector<int> latent = in_degrees({.example = 1, .alpha = 2});
  EXPECT_NEAR(1.0 * std::reduce(latent.begin(), latent.end()) /
                  std::reduce(power_law.begin(), power_law.end()),
              1 / std::sqrt(2), 0.15);
}

}  // namespace
}  // namespace linkrec
