#include "core/orfp/fold_in.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "core/base/adam.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/orfp/pace.h"
#include "core/orfp/probit.h"

namespace linkrec::orfp {
namespace {

using Eigen::VectorXf;

constexpr int kSteps = 30;
constexpr float kRate = 0.2F;
constexpr size_t kMostLinks = 64;
constexpr int kZeroLinks = 16;
// Of a link to a node that training never saw. Its features are a guess, and at full weight they
// pull well-placed nodes away.
constexpr float kUntrainedWeight = 0.1F;

// The other end of a link or a 0-link.
struct Partner {
  NodeId node;
  bool is_target;
};

// The node's links, or an even sample of them.
std::vector<Partner> SampleLinks(const Graph& graph, NodeId node, uint32_t degree) {
  std::vector<Partner> links;
  uint64_t index = 0;
  const auto offer = [&](NodeId other, bool is_target) {
    if (index++ * kMostLinks % degree < kMostLinks) links.push_back({other, is_target});
  };
  graph.Out(node).ForEach([&](NodeId other) { offer(other, true); });
  if (!graph.undirected()) graph.In(node).ForEach([&](NodeId other) { offer(other, false); });
  return links;
}

VectorXf MeanPosition(const Parameters& trained, const std::vector<Partner>& links) {
  VectorXf sum = VectorXf::Zero(trained.positions.rows());
  int count = 0;
  for (const Partner& link : links) {
    if (link.node >= trained.positions.cols()) continue;
    sum += trained.positions.col(link.node);
    ++count;
  }
  return sum / std::max(count, 1);
}

VectorXf FeaturesFor(const Graph& graph, NodeId node, const Model& model) {
  const Parameters& trained = model.parameters();
  const bool is_new = node >= trained.digests.size();
  const LinkDigest digest = LinkDigest::Of(graph, node);
  if (is_new ? digest.degree == 0
             : trained.digests[node] == digest || trained.digests[node] == LinkDigest::Erased()) {
    return model.TrainedFeatures(node);
  }
  const std::vector<Partner> links = SampleLinks(graph, node, digest.degree);
  VectorXf position = is_new ? MeanPosition(trained, links) : trained.positions.col(node);
  // These few noisy steps must not undo training for a node of which little has changed.
  const float before = is_new ? 0 : trained.digests[node].degree;
  const float changed =
      std::max(std::abs(digest.degree - before), 1.0F) / std::max<float>(digest.degree, before);

  Random random{node};
  std::normal_distribution<float> normal;
  Adam adam(position.size(), 1);
  VectorXf features(trained.coupling.rows());
  for (int step = 0; step < kSteps; ++step) {
    const VectorXf noisy =
        position.unaryExpr([&](float u) { return u + trained.noise * normal(random); });
    trained.kernel.Features(noisy, features);
    const VectorXf as_source = trained.coupling * features;
    const VectorXf as_target = trained.coupling.transpose() * features;
    VectorXf targets = VectorXf::Zero(features.size());
    VectorXf sources = targets;
    const auto add = [&](Partner partner, bool link, float weight) {
      const Model::Column other = model.TrainedFeatures(partner.node);
      const float x = trained.bias + (partner.is_target ? as_source : as_target).dot(other);
      (partner.is_target ? targets : sources) += weight * Residual(x, link) * other;
    };
    for (const Partner& link : links) {
      const float trust = link.node < trained.digests.size() ? 1 : kUntrainedWeight;
      add(link, true, trust * digest.degree / links.size());
    }
    for (int i = 0; i < kZeroLinks; ++i) {
      const Partner zero{static_cast<NodeId>(random.Below(trained.digests.size())), i % 2 == 0};
      if (!(zero.is_target ? graph.Out(node) : graph.In(node)).Contains(zero.node)) {
        add(zero, false, trained.zero_link_weight / kZeroLinks);
      }
    }
    const VectorXf by_features =
        trained.coupling.transpose() * targets + trained.coupling * sources;
    adam.NextStep(kRate * changed * Pace(step, kSteps));
    adam.Move(position,
              trained.kernel.Backward(noisy, features, by_features) - trained.prior * position);
  }
  trained.ServingKernel().Features(position, features);
  return features;
}

}  // namespace

void FoldIn(const Graph& graph, std::span<const NodeId> nodes, Model& model, int threads) {
  Eigen::MatrixXf features(model.parameters().coupling.rows(), nodes.size());
  Chunks(nodes.size()).InParallel(threads, [&](size_t, size_t begin, size_t count) {
    for (size_t i = begin; i < begin + count; ++i) {
      features.col(i) = FeaturesFor(graph, nodes[i], model);
    }
  });
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (features.col(i) != model.Features(nodes[i])) model.SetFeatures(nodes[i], features.col(i));
  }
}

}  // namespace linkrec::orfp
