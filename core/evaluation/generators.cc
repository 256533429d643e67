#include "core/evaluation/generators.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace linkrec {
namespace {

constexpr double kWindow = 6;

// A node is followed by each other node with probability γ/√(2+γ²), where γ = σ/n.
double ExpectedMeanDegree(std::span<const double> popularity, double scale) {
  const double n = popularity.size();
  double sum = 0;
  for (const double sigma : popularity) {
    const double gamma = scale * sigma / n;
    sum += gamma / std::sqrt(2 + gamma * gamma);
  }
  return sum * (n - 1) / n;
}

// The mean degree is concave in the scale, so this approaches the answer from below.
double ScaleFor(std::span<const double> popularity, double mean_degree) {
  double scale = 1e-9;
  for (int round = 0; round < 200; ++round) {
    const double factor = mean_degree / ExpectedMeanDegree(popularity, scale);
    scale *= factor;
    if (std::abs(factor - 1) < 1e-4) break;
  }
  return scale;
}

}  // namespace

void DrawLatentSpaceLinks(std::span<const double> popularity, std::mt19937_64& random,
                          LinkSink sink) {
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  std::vector<std::pair<double, NodeId>> positions(popularity.size());
  for (NodeId node = 0; node < positions.size(); ++node) positions[node] = {normal(random), node};
  std::ranges::sort(positions);

  for (size_t at = 0; at < positions.size(); ++at) {
    const double position = positions[at].first;
    const NodeId target = positions[at].second;
    const double width = popularity[target] / popularity.size();
    const auto try_follower = [&](size_t other) {
      const double distance = std::abs(positions[other].first - position) / width;
      if (!(distance <= kWindow)) return false;
      if (uniform(random) < std::exp(-distance * distance / 2)) {
        sink(positions[other].second, target);
      }
      return true;
    };
    for (size_t below = at; below > 0 && try_follower(below - 1);) --below;
    for (size_t above = at + 1; above < positions.size() && try_follower(above);) ++above;
  }
}

void GenerateSocialGraph(const SocialGraphSettings& settings, LinkSink sink) {
  std::mt19937_64 random(settings.seed);
  std::uniform_real_distribution<double> uniform;
  // Inverts the power law's distribution function on [1, n].
  const double tail = std::pow(settings.nodes, 1 - settings.alpha);
  std::vector<double> popularity(settings.nodes);
  for (double& sigma : popularity) {
    sigma = std::pow(1 - uniform(random) * (1 - tail), 1 / (1 - settings.alpha));
  }
  const double scale = ScaleFor(popularity, settings.mean_degree);
  for (double& sigma : popularity) sigma *= scale;
  DrawLatentSpaceLinks(popularity, random, sink);
}

}  // namespace linkrec
