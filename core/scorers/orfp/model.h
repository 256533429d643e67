#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/graph/cow_array.h"
#include "core/graph/graph.h"
#include "core/scorers/orfp/kernel.h"

namespace linkrec::orfp {

// Holds enough about a node's links to tell later whether they changed, and by about how much.
struct LinkDigest {
  static LinkDigest Of(const Graph& graph, NodeId node);
  bool operator==(const LinkDigest&) const = default;

  uint32_t degree = 0;  // out and in together; an undirected link counts once
  uint32_t hash = 0;
};

// What training leaves, by either trainer, and what is stored.
struct Parameters {
  // Returns the kernel for serving, in which the training noise is averaged out.
  Kernel ServingKernel() const { return kernel.Blurred(noise); }

  bool undirected = false;
  Kernel kernel;
  float noise = 0;             // σ
  Eigen::MatrixXf coupling;    // A
  float bias = 0;              // b
  float prior = 0;             // λ
  float sampled_share = 1;     // β
  float zero_link_weight = 0;  // of the far 0-links that touch one node in a sweep, on average

  // These three have an entry for each node that the model has learned of, in the same order. An
  // erased node leaves zeros and kNoNode. It keeps its place, because fold-in draws nodes by their
  // places, and erasing one node must not change the draws of all others.
  Eigen::MatrixXf positions;  // U, with a column for each
  std::vector<LinkDigest> digests;
  std::vector<NodeId> nodes;

  // The graph's count of arrivals at training. A node that came later only has the number of one
  // that was deleted, and nothing else in common with it.
  uint64_t arrivals = 0;
};

// A model that answers queries: the trained parameters, plus the nodes folded in since. Copies
// share memory, with CowArray's rule for threads. A node that it has no features for, kNoNode
// included, gets the mean of the least connected nodes.
class Model {
 public:
  explicit Model(Parameters parameters);

  const Parameters& parameters() const { return trained_->parameters; }

  // Returns the node's place in the parameters, or nothing unless it is one that training has seen.
  std::optional<size_t> PlaceOf(const Graph& graph, NodeId node) const;

  // Returns the score x of a link from source to target.
  float Score(NodeId source, NodeId target) const { return ScoreWith(Query(source), target); }

  // These do the same in two steps, for many targets of one source.
  Eigen::VectorXf Query(NodeId source) const { return parameters().coupling * Features(source); }
  float ScoreWith(const Eigen::VectorXf& query, NodeId target) const {
    float score = 0;
    DotEach(query, Features(target).data(), 1, &score);
    return parameters().bias + score;
  }
  // Scores the kPageSize nodes from `first`, which is a multiple of that.
  static constexpr size_t kPageSize = 64;
  std::array<float, kPageSize> ScorePage(const Eigen::VectorXf& query, NodeId first) const;

  // Φ(x) belongs to the sample, in which 0-links are rare; this has the odds β·Φ(x)/Φ(−x).
  double Probability(float score) const;

  using Column = Eigen::Map<const Eigen::VectorXf>;
  Column Features(NodeId node) const { return Lookup(pages_, node); }
  // Returns the features as they were before any node was folded in. It goes by the number alone.
  Column TrainedFeatures(NodeId node) const { return Lookup(trained_->pages, node); }

  void SetFeatures(NodeId node, const Eigen::Ref<const Eigen::VectorXf>& features);

 private:
  // Every page is full. Columns that belong to no node hold the unknown node's features, and pages
  // that have no others are all the same one.
  using Pages = CowArray<std::shared_ptr<Eigen::MatrixXf>, 6>;

  struct Trained {
    Parameters parameters;
    Eigen::VectorXf unknown;
    std::shared_ptr<Eigen::MatrixXf> unknown_page;
    Pages pages;
    CowArray<uint32_t, 8> places;  // By node number, this has the place plus 1, or else 0.
  };

  Column Lookup(const Pages& pages, NodeId node) const {
    const size_t page = node / kPageSize;
    const Eigen::VectorXf& unknown = trained_->unknown;
    return {page < pages.size() ? pages[page]->col(node % kPageSize).data() : unknown.data(),
            unknown.size()};
  }

  std::shared_ptr<const Trained> trained_;
  Pages pages_;
};

}  // namespace linkrec::orfp
