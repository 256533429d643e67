#include "core/recommend/orfp_vectors.h"

#include "core/recommend/viewpoint.h"
#include "core/scorers/orfp/fold_in.h"

namespace linkrec {
namespace {

std::vector<float> Extended(const Eigen::VectorXf& values, float last) {
  std::vector<float> extended(values.begin(), values.end());
  extended.push_back(last);
  return extended;
}

}  // namespace

OrfpVectors OrfpVectorsOf(const View& view, const Answerer& answerer, NodeId node) {
  const orfp::Model& model = answerer.model->orfp();
  const orfp::Parameters& trained = model.parameters();
  const auto [position, features] = node == kNoNode
                                        ? orfp::Placement{{}, model.TrainedFeatures(kNoNode)}
                                        : orfp::PlacementOf(*view.public_graph, node, model);
  const Viewpoint seen(view, answerer, node);
  const Eigen::VectorXf query = seen.answerer().model == answerer.model
                                    ? Eigen::VectorXf(trained.coupling * features)
                                    : seen.answerer().model->orfp().Query(node);
  return {{position.begin(), position.end()}, Extended(query, trained.bias), Extended(features, 1)};
}

}  // namespace linkrec
