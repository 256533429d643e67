#include "core/training/ranker/attribute_choice.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/random.h"

namespace linkrec {
namespace {

constexpr double kSampledLinks = 30'000;
// // The kin are found by positive weights alone, so none is below the first of these.
constexpr double kLeastWeight = 0.1;
constexpr double kMostWeight = 30;
// This share of the linked nodes that have an attribute have no more than its usual count of
// values.
constexpr double kUsualShare = 0.99;
// A difference of fewer standard errors is taken for chance. The pairs share nodes, so this is
// high.
constexpr double kLeastErrors = 4;

float LikenessOf(const TextSets& texts, NodePair pair) {
  const std::vector<TextId> other = texts.IdsOf(pair.target);
  double own = 0;
  double shared = 0;
  texts.ForEach(pair.source, [&](TextId id) {
    const float rarity = RarityOf(texts, id);
    own += rarity;
    shared += std::ranges::binary_search(other, id) ? rarity : 0;
  });
  return LikenessFrom(shared, own, texts.Count(pair.source), other.size());
}

// The likeness in one attribute of those pairs whose source has it.
struct Spread {
  Spread(const TextSets& texts, const std::vector<NodePair>& pairs) {
    double squares = 0;
    for (const NodePair pair : pairs) {
      if (texts.Count(pair.source) == 0) continue;
      const double likeness = LikenessOf(texts, pair);
      ++count;
      mean += likeness;
      squares += likeness * likeness;
    }
    count = std::max(count, 1.0);
    mean /= count;
    variance = squares / count - mean * mean;
  }

  double count = 0;
  double mean = 0;
  double variance = 0;
};

// Pairs of nodes that have something to do with each other, and the same nodes paired at random.
class Sample {
 public:
  Sample(std::vector<NodePair> pairs, Random& random)
      : pairs_(std::move(pairs)), shuffled_(pairs_) {
    for (NodePair& pair : shuffled_) pair.target = pairs_[random.Below(pairs_.size())].target;
    for (std::vector<NodePair>* all : {&pairs_, &shuffled_})
      std::erase_if(*all, [](NodePair pair) { return pair.source == pair.target; });
  }

  struct Contrast {
    // This is the weight of the linear discriminant.
    double weight;
    // This is the difference of the mean likeness, in standard errors.
    double errors;
  };

  Contrast ContrastIn(const TextSets& texts) const {
    const Spread related(texts, pairs_);
    const Spread other(texts, shuffled_);
    const double difference = related.mean - other.mean;
    const double variance = std::max((related.variance + other.variance) / 2, 1e-9);
    return {difference / variance,
            std::abs(difference) / std::sqrt(variance / related.count + variance / other.count)};
  }

 private:
  std::vector<NodePair> pairs_;
  std::vector<NodePair> shuffled_;
};

std::vector<NodePair> SampleLinks(const Graph& graph, Random& random) {
  std::vector<NodePair> links;
  graph.ForEachLink([&](NodeId source, NodeId target, Time) {
    if (random.Uniform() * graph.link_count() >= kSampledLinks) return true;
    const bool turns = graph.undirected() && random.Below(2) == 0;
    links.push_back(turns ? NodePair{target, source} : NodePair{source, target});
    return true;
  });
  return links;
}

// Pairs each link's source with that of another of the links to the same target.
std::vector<NodePair> FellowFollowers(std::vector<NodePair> links, Random& random) {
  std::ranges::shuffle(links, random);
  std::ranges::stable_sort(links, {}, &NodePair::target);
  std::vector<NodePair> pairs;
  for (size_t i = 1; i < links.size(); ++i) {
    if (links[i].target == links[i - 1].target)
      pairs.push_back({links[i].source, links[i - 1].source});
  }
  return pairs;
}

uint32_t UsualCount(const Graph& graph, const TextSets& texts) {
  std::vector<uint32_t> counts;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (graph.InDegree(node) > 0 && texts.Count(node) > 0) counts.push_back(texts.Count(node));
  }
  if (counts.empty()) return 1;
  const auto usual = counts.begin() + static_cast<size_t>(kUsualShare * counts.size());
  std::ranges::nth_element(counts, usual);
  return *usual;
}

}  // namespace

std::vector<LearnedAttribute> ChooseAttributes(const Graph& graph, uint64_t seed) {
  if (graph.attributes().learnable_count() == 0) return {};
  Random random{seed};
  const std::vector<NodePair> links = SampleLinks(graph, random);
  const Sample linked(links, random);
  const Sample fellows(FellowFollowers(links, random), random);

  std::vector<std::pair<double, LearnedAttribute>> rated;
  for (const Attribute* attribute : graph.attributes().All()) {
    if (!attribute->may_be_learned()) continue;
    const Sample::Contrast of_links = linked.ContrastIn(attribute->texts);
    const Sample::Contrast of_fellows = fellows.ContrastIn(attribute->texts);
    const double errors = std::max(of_links.errors, of_fellows.errors);
    if (errors < kLeastErrors) continue;
    const float weight =
        std::clamp(std::max(of_links.weight, of_fellows.weight), kLeastWeight, kMostWeight);
    rated.emplace_back(
        errors, LearnedAttribute{attribute->name, weight, UsualCount(graph, attribute->texts)});
  }
  std::ranges::stable_sort(rated, std::greater(), [](const auto& one) { return one.first; });
  std::vector<LearnedAttribute> chosen;
  for (auto& [rating, attribute] : rated) {
    if (chosen.size() < kMostLearnedAttributes) chosen.push_back(std::move(attribute));
  }
  return chosen;
}

}  // namespace linkrec
