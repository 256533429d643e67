#pragma once

#include <vector>

#include "core/recommend/answerer.h"

namespace linkrec {

// A node in ORFP, for use outside the server. With the features f, the coupling A and the bias b,
// `source` is (A·f, b) and `target` is (f, 1), so that a pair's score is one dot product.
struct OrfpVectors {
  // This is empty if the model has nothing to place the node by.
  std::vector<float> position;
  std::vector<float> source;
  std::vector<float> target;
};

// Returns the vectors of a member, or for kNoNode those of an unknown node. The answerer must be
// ORFP. They follow from the trained model and the view's graph alone, and so do not depend on how
// far the model has caught up. `source` is that of the node's own Viewpoint.
OrfpVectors OrfpVectorsOf(const View& view, const Answerer& answerer, NodeId node);

}  // namespace linkrec
