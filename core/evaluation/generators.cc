#include "core/evaluation/generators.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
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

std::vector<double> DrawWholePowerLaw(uint32_t count, double alpha, std::mt19937_64& random) {
  std::vector<double> values(count);
  for (uint32_t k = 1; k <= count; ++k) values[k - 1] = std::pow(k, -alpha);
  std::discrete_distribution<uint32_t> law(values.begin(), values.end());
  for (double& value : values) value = law(random) + 1;
  return values;
}

// Draws sets of distinct followers, in time that is linear in their size.
class FollowerDrawer {
 public:
  explicit FollowerDrawer(uint32_t nodes) : others_(nodes - 1) {
    std::iota(others_.begin(), others_.end(), 0);
  }

  std::set<NodeId> Draw(NodeId target, size_t count, std::mt19937_64& random) {
    std::set<NodeId> followers;
    for (size_t i = 0; i < std::min(count, others_.size()); ++i) {
      std::swap(others_[i], others_[i + random() % (others_.size() - i)]);
      followers.insert(others_[i] < target ? others_[i] : others_[i] + 1);
    }
    return followers;
  }

 private:
  std::vector<NodeId> others_;
};

// The first nodes become the hubs. That is as good as a random choice, since all nodes are drawn
// alike.
void GenerateWithHubs(const PaperExampleSettings& settings, std::mt19937_64& random,
                      LinkSink sink) {
  std::normal_distribution<double> normal;
  std::vector<double> popularity(settings.nodes);
  for (double& sigma : popularity) sigma = std::abs(normal(random));
  std::vector<std::vector<NodeId>> hub_followers(settings.hubs);
  DrawLatentSpaceLinks(popularity, random, [&](NodeId source, NodeId target) {
    target < settings.hubs ? hub_followers[target].push_back(source) : sink(source, target);
  });
  FollowerDrawer drawer(settings.nodes);
  for (NodeId hub = 0; hub < settings.hubs; ++hub) {
    std::set<NodeId> followers = drawer.Draw(hub, settings.nodes * uint64_t{6} / 10, random);
    followers.insert(hub_followers[hub].begin(), hub_followers[hub].end());
    for (const NodeId follower : followers) sink(follower, hub);
  }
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

void GeneratePaperExample(const PaperExampleSettings& settings, LinkSink sink) {
  std::mt19937_64 random(settings.seed);
  if (settings.example == 2) return GenerateWithHubs(settings, random, sink);
  const std::vector<double> drawn = DrawWholePowerLaw(settings.nodes, settings.alpha, random);
  if (settings.example == 1) return DrawLatentSpaceLinks(drawn, random, sink);
  FollowerDrawer drawer(settings.nodes);
  for (NodeId target = 0; target < settings.nodes; ++target) {
    for (const NodeId follower : drawer.Draw(target, drawn[target], random)) sink(follower, target);
  }
}

}  // namespace linkrec
