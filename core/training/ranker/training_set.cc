#include "core/training/ranker/training_set.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/math/simd.h"
#include "core/recommend/candidate_pool.h"

namespace linkrec {
namespace {

constexpr double kMostLinks = 40;
constexpr double kNearSamples = 6;
constexpr int kFarSamples = 3;
constexpr double kHiddenExponent = 0.6;

// The shares of the pool's strong and weak candidates that are taken.
struct Rates {
  double strong;
  double weak;
};

// Times make for a larger pool, and a replay has more users, so each gives fewer examples.
Rates RatesFor(Purpose purpose) {
  return purpose == Purpose::kNextLinks ? Rates{0.3, 0.06} : Rates{1, 0.12};
}

// A list matters as much to a user with few links as to one with many.
double WeightOfUser(Purpose purpose, size_t follows, size_t hidden) {
  if (purpose == Purpose::kCalibration) return 1;
  const double weight = 1 / std::sqrt(1 + follows / 10.0);
  // Where users without a link are examples too, this would bias the probabilities.
  return purpose == Purpose::kNextLinks ? weight / std::pow(hidden, kHiddenExponent) : weight;
}

}  // namespace

void PackedFeatures::Unpack(const int16_t* column, std::span<float> into) {
  using Steps = int16_t __attribute__((vector_size(kVectorWidth * sizeof(int16_t))));
  size_t row = 0;
  for (Steps steps; row + kVectorWidth <= into.size(); row += kVectorWidth) {
    std::memcpy(&steps, column + row, sizeof(steps));
    Save(kStep * __builtin_convertvector(__builtin_convertvector(steps, IntVector), FloatVector),
         into.data() + row);
  }
  for (; row < into.size(); ++row) into[row] = kStep * column[row];
}

uint64_t PairCount(std::span<const UserExamples> users) {
  uint64_t count = 0;
  for (const UserExamples& user : users) count += user.labels.size();
  return count;
}

UserExamples SampleExamples(const Neighborhood& neighborhood, std::span<const NodeId> hidden,
                            Purpose purpose, Label base, Random& random) {
  const Graph& graph = neighborhood.graph();
  const CandidateFilter filter(graph, neighborhood.source());
  std::vector<Candidate> pool =
      CandidatePool(neighborhood, filter, kUsualLength, /*marks_strong=*/true);
  std::ranges::sort(pool, {}, &Candidate::node);
  const auto in_pool = [&](NodeId node) -> const Candidate* {
    const auto found = std::ranges::lower_bound(pool, node, {}, &Candidate::node);
    return found != pool.end() && found->node == node ? &*found : nullptr;
  };
  const Rates rates = RatesFor(purpose);
  // rate_of gives the expected number of times that a node is taken as a non-link.
  const double near_rate = std::min(kNearSamples / (neighborhood.nodes().size() + 1), rates.weak);
  const auto rate_of = [&](NodeId node) {
    if (const Candidate* pooled = in_pool(node)) return pooled->strong ? rates.strong : rates.weak;
    return neighborhood.Reaches(node) ? near_rate : 1.0 * kFarSamples / graph.node_count();
  };
  const double link_rate = std::min(kMostLinks / (hidden.size() + 1e-9), 1.0);
  base.weight *= WeightOfUser(purpose, graph.OutDegree(neighborhood.source()), hidden.size());

  std::vector<NodeId> targets;
  UserExamples examples;
  const auto take = [&](NodeId node, bool link) {
    if (!filter.Allows(node) || (!link && std::ranges::binary_search(hidden, node))) return;
    if (!neighborhood.MayBeJudged(node)) return;
    targets.push_back(node);
    const float offset = base.offset + std::log(link_rate / rate_of(node));
    examples.labels.push_back({link, offset, base.weight});
  };
  for (const NodeId node : hidden) {
    if (random.Uniform() < link_rate) take(node, true);
  }
  for (const Candidate& candidate : pool) {
    if (random.Uniform() < rate_of(candidate.node)) take(candidate.node, false);
  }
  for (uint64_t i = random.Round(near_rate * neighborhood.nodes().size()); i > 0; --i) {
    const NodeId node = neighborhood.nodes()[random.Below(neighborhood.nodes().size())];
    if (in_pool(node) == nullptr) take(node, false);
  }
  for (int i = 0; i < kFarSamples; ++i) {
    const NodeId node = random.Below(graph.node_count());
    if (in_pool(node) == nullptr && !neighborhood.Reaches(node)) take(node, false);
  }
  examples.features = PackedFeatures(PairFeatures(neighborhood, targets));
  return examples;
}

}  // namespace linkrec
