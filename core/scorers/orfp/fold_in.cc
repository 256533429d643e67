#include "core/scorers/orfp/fold_in.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/priority.h"
#include "core/base/random.h"
#include "core/math/adam.h"
#include "core/math/simd.h"
#include "core/math/vector_math.h"
#include "core/scorers/orfp/noise.h"
#include "core/scorers/orfp/pace.h"

namespace linkrec::orfp {
namespace {

using Eigen::VectorXf;

constexpr int kSteps = 30;
constexpr float kRate = 0.2F;
constexpr size_t kMostLinks = 64;
// A node whose number of links has changed by a smaller share would hardly move.
constexpr float kLeastChange = 0.1F;
constexpr float kMostPrivateShare = 0.3F;
constexpr int kZeroLinks = 16;
// The weight of a link to a node that training never saw. That node's features are a guess, and at
// full weight they would pull well-placed nodes away.
constexpr float kUntrainedWeight = 0.1F;

// The other end of a link or a 0-link.
struct Partner {
  NodeId node;  // This is kNoNode for one that training has not seen.
  bool is_target;
};

// The node's links, or an even sample of them.
std::vector<Partner> SampleLinks(const Graph& graph, const Model& model, NodeId node,
                                 uint32_t degree) {
  std::vector<Partner> links;
  std::vector<NodeId> buffer;
  const auto take = [&](const NeighborList& list, bool is_target) {
    const size_t share = (list.size() * kMostLinks + degree - 1) / std::max(degree, 1U);
    for (const NodeId other : list.Sample(share, buffer)) {
      // Its trained position may tell whom it followed before its follows became private.
      if (graph.HasPrivateFollows(other)) continue;
      links.push_back({model.PlaceOf(graph, other) ? other : kNoNode, is_target});
    }
  };
  take(graph.Out(node), true);
  if (!graph.undirected()) take(graph.In(node), false);
  return links;
}

// The examples of one step, with all that does not change from step to step looked up once.
class Examples {
 public:
  void Add(const Model& model, Partner partner, bool link, float weight) {
    examples_.push_back({model.TrainedFeatures(partner.node).data(), partner.is_target ? 1U : 0U,
                         link ? 1.0F : -1.0F, weight});
  }
  void KeepFirst(size_t count) { examples_.resize(count); }

  // The gradient of their log-likelihood by the node's features.
  LINKREC_VECTORISED VectorXf Gradient(const Parameters& trained, const VectorXf& features) {
    const size_t size = features.size();
    // Each by Example::is_target.
    const std::array<VectorXf, 2> queries = {trained.coupling.transpose() * features,
                                             trained.coupling * features};
    std::array<VectorXf, 2> sums = {VectorXf::Zero(size), VectorXf::Zero(size)};
    values_.clear();
    for (const Example& example : examples_) {
      values_.push_back(example.sign * (trained.bias + Dot(queries[example.is_target].data(),
                                                           example.features, size)));
    }
    TakeMillsRatios(values_.data(), values_.size());
    for (size_t i = 0; i < examples_.size(); ++i) {
      const Example& example = examples_[i];
      AddScaled(sums[example.is_target].data(), example.sign * example.weight * values_[i],
                example.features, size);
    }
    return trained.coupling * sums[0] + trained.coupling.transpose() * sums[1];
  }

 private:
  struct Example {
    const float* features;
    uint32_t is_target;
    float sign;  // 1 for a link, −1 for a 0-link
    float weight;
  };

  std::vector<Example> examples_;
  std::vector<float> values_;
};

VectorXf MeanPosition(const Graph& graph, const Model& model, const std::vector<Partner>& links) {
  const Parameters& trained = model.parameters();
  VectorXf sum = VectorXf::Zero(trained.positions.rows());
  int count = 0;
  for (const Partner& link : links) {
    if (link.node == kNoNode) continue;
    sum += trained.positions.col(*model.PlaceOf(graph, link.node));
    ++count;
  }
  return sum / std::max(count, 1);
}

// Whether so many of those whom the node follows keep their follows private that its trained
// position may tell whom they follow. It is then placed anew.
bool LeansOnPrivate(const Graph& graph, NodeId node) {
  if (graph.names().private_count() == 0) return false;
  std::vector<NodeId> buffer;
  const std::span<const NodeId> followed = graph.Out(node).Sample(kMostLinks, buffer);
  const auto is_private = [&](NodeId other) { return graph.HasPrivateFollows(other); };
  return std::ranges::count_if(followed, is_private) > kMostPrivateShare * followed.size();
}

}  // namespace

Placement PlacementOf(const Graph& graph, NodeId node, const Model& model) {
  const Parameters& trained = model.parameters();
  const LinkDigest digest = LinkDigest::Of(graph, node);
  const std::optional<size_t> place = model.PlaceOf(graph, node);
  // In an undirected graph, links to hidden nodes are gone, so a node may have none left.
  const bool is_new = !place || digest.degree == 0 || LeansOnPrivate(graph, node);
  if (place && trained.digests[*place] == digest && (!is_new || digest.degree == 0))
    return {trained.positions.col(*place), model.TrainedFeatures(node)};
  const std::vector<Partner> links = SampleLinks(graph, model, node, digest.degree);
  if ((is_new && links.empty()) || trained.nodes.empty())
    return {{}, model.TrainedFeatures(kNoNode)};
  VectorXf position = is_new ? MeanPosition(graph, model, links) : trained.positions.col(*place);
  // These few noisy steps must not undo training for a node of which little has changed.
  const float before = is_new ? 0 : trained.digests[*place].degree;
  const float changed =
      std::max(std::abs(digest.degree - before), 1.0F) / std::max<float>(digest.degree, before);

  if (changed < kLeastChange) return {position, model.TrainedFeatures(node)};

  Random random{node};
  Examples examples;
  for (const Partner& link : links) {
    const float weight = link.node == kNoNode ? kUntrainedWeight : 1;
    examples.Add(model, link, true, weight * digest.degree / links.size());
  }
  const Eigen::MatrixXf noise = Noise(position.size(), kSteps, trained.noise, random);
  Adam adam(position.size(), 1);
  VectorXf features(trained.coupling.rows());
  for (int step = 0; step < kSteps; ++step) {
    examples.KeepFirst(links.size());
    for (int i = 0; i < kZeroLinks; ++i) {
      const Partner zero{trained.nodes[random.Below(trained.nodes.size())], i % 2 == 0};
      if (zero.node != kNoNode &&
          !(zero.is_target ? graph.Out(node) : graph.In(node)).Contains(zero.node)) {
        examples.Add(model, zero, false, trained.zero_link_weight / kZeroLinks);
      }
    }
    const VectorXf noisy = position + noise.col(step);
    trained.kernel.Features(noisy, features);
    const VectorXf by_features = examples.Gradient(trained, features);
    adam.NextStep(kRate * changed * Pace(step, kSteps));
    adam.Move(position,
              trained.kernel.Backward(noisy, features, by_features) - trained.prior * position);
  }
  trained.ServingKernel().Features(position, features);
  return {std::move(position), std::move(features)};
}

void FoldIn(const Graph& graph, std::span<const NodeId> nodes, Model& model, int threads) {
  Eigen::MatrixXf features(model.parameters().coupling.rows(), nodes.size());
  Chunks(nodes.size()).InParallel(threads, [&](size_t, size_t begin, size_t count) {
    for (size_t i = begin; i < begin + count; ++i) {
      features.col(i) = PlacementOf(graph, nodes[i], model).features;
      GiveWay();
    }
  });
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (features.col(i) != model.Features(nodes[i])) model.SetFeatures(nodes[i], features.col(i));
  }
}

}  // namespace linkrec::orfp
