#include "core/scorers/orfp/model.h"

#include <algorithm>

#include "core/base/random.h"
#include "core/scorers/orfp/probit.h"

namespace linkrec::orfp {
namespace {

Eigen::VectorXf MeanOfLeastConnected(const Parameters& parameters, const Kernel& kernel) {
  const uint32_t least = std::ranges::min(parameters.digests, {}, &LinkDigest::degree).degree;
  Eigen::VectorXf features(parameters.coupling.rows());
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(features.size());
  double count = 0;
  for (size_t node = 0; node < parameters.digests.size(); ++node) {
    if (parameters.digests[node].degree != least) continue;
    kernel.Features(parameters.positions.col(node), features);
    sum += features.cast<double>();
    ++count;
  }
  return (sum / count).cast<float>();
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
  const size_t nodes = parameters.positions.cols();
  trained.pages.Grow((nodes + kPageSize - 1) / kPageSize);
  for (size_t first = 0; first < nodes; first += kPageSize) {
    const size_t count = std::min(kPageSize, nodes - first);
    Eigen::MatrixXf& page = Unshare(trained.pages.Edit(first / kPageSize));
    page = trained.unknown.replicate(1, kPageSize);
    kernel.Features(parameters.positions.middleCols(first, count), page.leftCols(count));
  }
  trained.parameters = std::move(parameters);
  pages_ = trained.pages;
  trained_ = std::make_shared<const Trained>(std::move(trained));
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
  const double link = parameters().sampled_share * NormalCdf<double>(score);
  return link / (link + NormalCdf<double>(-score));
}

void Model::SetFeatures(NodeId node, const Eigen::Ref<const Eigen::VectorXf>& features) {
  for (size_t page = pages_.size(); page <= node / kPageSize; ++page) {
    pages_.Grow(page + 1);
    Unshare(pages_.Edit(page)) = trained_->unknown.replicate(1, kPageSize);
  }
  Unshare(pages_.Edit(node / kPageSize)).col(node % kPageSize) = features;
}

}  // namespace linkrec::orfp
