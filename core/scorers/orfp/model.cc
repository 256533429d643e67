#include "core/scorers/orfp/model.h"

#include <algorithm>
#include <limits>

#include "core/base/random.h"
#include "core/scorers/orfp/probit.h"

namespace linkrec::orfp {
namespace {

Eigen::VectorXf MeanOfLeastConnected(const Parameters& parameters, const Kernel& kernel) {
  Eigen::VectorXf features = Eigen::VectorXf::Zero(parameters.coupling.rows());
  uint32_t least = std::numeric_limits<uint32_t>::max();
  for (size_t place = 0; place < parameters.nodes.size(); ++place) {
    if (parameters.nodes[place] != kNoNode)
      least = std::min(least, parameters.digests[place].degree);
  }
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(features.size());
  double count = 0;
  for (size_t place = 0; place < parameters.nodes.size(); ++place) {
    if (parameters.nodes[place] == kNoNode || parameters.digests[place].degree != least) continue;
    kernel.Features(parameters.positions.col(place), features);
    sum += features.cast<double>();
    ++count;
  }
  return (sum / std::max(count, 1.0)).cast<float>();
}

}  // namespace

LinkDigest LinkDigest::Of(const Graph& graph, NodeId node) {
  LinkDigest digest;
  const auto add = [&](uint64_t key) {
    ++digest.degree;
    digest.hash += Random{key}();
  };
  graph.Out(node).ForEach([&](uint64_t target) { add(2 * target); });
  if (!graph.undirected()) graph.In(node).ForEach([&](uint64_t source) { add(2 * source + 1); });
  return digest;
}

Model::Model(Parameters parameters) {
  Trained trained;
  const Kernel kernel = parameters.ServingKernel();
  trained.unknown = MeanOfLeastConnected(parameters, kernel);
  trained.unknown_page = std::make_shared<Eigen::MatrixXf>(trained.unknown.replicate(1, kPageSize));
  const std::vector<NodeId>& nodes = parameters.nodes;
  for (const NodeId node : nodes) trained.places.Grow(node == kNoNode ? 0 : node + 1);
  trained.pages.Grow((trained.places.size() + kPageSize - 1) / kPageSize);
  for (size_t page = 0; page < trained.pages.size(); ++page)
    trained.pages.Edit(page) = trained.unknown_page;
  Eigen::MatrixXf features(trained.unknown.size(), kPageSize);
  for (size_t first = 0; first < nodes.size(); first += kPageSize) {
    const size_t count = std::min(kPageSize, nodes.size() - first);
    kernel.Features(parameters.positions.middleCols(first, count), features.leftCols(count));
    for (size_t i = 0; i < count; ++i) {
      const NodeId node = nodes[first + i];
      if (node == kNoNode) continue;
      Unshare(trained.pages.Edit(node / kPageSize)).col(node % kPageSize) = features.col(i);
      trained.places.Edit(node) = first + i + 1;
    }
  }
  trained.parameters = std::move(parameters);
  pages_ = trained.pages;
  trained_ = std::make_shared<const Trained>(std::move(trained));
}

std::optional<size_t> Model::PlaceOf(const Graph& graph, NodeId node) const {
  const auto& places = trained_->places;
  if (node >= places.size() || places[node] == 0 ||
      !graph.names().ArrivedBefore(node, parameters().arrivals))
    return std::nullopt;
  return places[node] - 1;
}

std::array<float, Model::kPageSize> Model::ScorePage(const Eigen::VectorXf& query,
                                                     NodeId first) const {
  std::array<float, kPageSize> scores;
  if (first / kPageSize >= pages_.size()) {
    scores.fill(ScoreWith(query, kNoNode));
    return scores;
  }
  DotEach(query, Features(first).data(), kPageSize, scores.data());
  for (float& score : scores) score += parameters().bias;
  return scores;
}

double Model::Probability(float score) const {
  return LinkProbability(score, parameters().sampled_share);
}

void Model::SetFeatures(NodeId node, const Eigen::Ref<const Eigen::VectorXf>& features) {
  for (size_t page = pages_.size(); page <= node / kPageSize; ++page) {
    pages_.Grow(page + 1);
    pages_.Edit(page) = trained_->unknown_page;
  }
  std::shared_ptr<Eigen::MatrixXf>& page = pages_.Edit(node / kPageSize);
  Unshare(page).col(node % kPageSize) = features;
  if (features == trained_->unknown && *page == *trained_->unknown_page)
    page = trained_->unknown_page;
}

}  // namespace linkrec::orfp
