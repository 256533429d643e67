#include "core/scorers/ranker/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/math/simd.h"
#include "core/math/vector_math.h"

namespace linkrec {
namespace {

constexpr int kSourceFeatureCount = 15;

// Fills one column. Nearly all quantities span orders of magnitude, so they enter as ln(value +
// floor), where the floor is about the least value that still means something.
class Column {
 public:
  explicit Column(float* values) : next_(values) {}

  void Add(float value, float floor) { *next_++ = value + floor; }

  void AddRecency(const Recency& recency) {
    for (const float degree : recency.decayed_degree) Add(degree, 0.02F);
    Add(recency.latest_age, 0.002F);
  }

 private:
  float* next_;
};

struct Degrees {
  Degrees(const FeatureSources& sources, NodeId node)
      : out(node == kNoNode ? 0 : sources.graph.OutDegree(node)),
        in(node == kNoNode ? 0 : sources.graph.InDegree(node)),
        mutual(sources.profiles.Mutual(node)) {}

  float out;
  float in;
  float mutual;
};

void AddNode(const FeatureSources& sources, NodeId node, Degrees degrees, Column& column) {
  column.Add(degrees.out, 0.5F);
  column.Add(degrees.in, 0.5F);
  column.Add((degrees.mutual + 0.5F) / (degrees.out + 1), 0.02F);
  column.Add((degrees.mutual + 0.5F) / (degrees.in + 1), 0.02F);
  column.AddRecency(sources.profiles.Following(node));
  column.AddRecency(sources.profiles.Followed(node));
}

void AddEvidence(const Evidence& evidence, const Evidence& best, Column& column) {
  for (const Signal count : {kOutOut, kOutIn, kInOut, kInIn, kAdamicAdar, kFollowsSource}) {
    column.Add(evidence[count], 0.3F);
  }
  for (const Signal sum : {kOutOutShare, kOutInShare, kInOutShare, kInInShare, kMutualShare,
                           kRecentShare, kLargestShare, kCoFollow, kPeerFollow, kCloseFollow}) {
    column.Add(evidence[sum], 0.002F);
  }
  column.Add(evidence[kPi], 0.01F);
  column.Add(evidence[kPiAll], 0.01F);
  // A node that the source follows already can be above the best.
  for (const Signal signal : {kOutOut, kOutOutShare, kOutInShare, kInOutShare, kPi, kCoFollow,
                              kPeerFollow, kCloseFollow}) {
    column.Add(std::min(evidence[signal] / std::max(best[signal], 1e-12F), 1.0F), 0.1F);
  }
}

// The sizes of the shared sets, relative to those of the two nodes' own.
void AddOverlaps(const Evidence& evidence, Degrees source, Degrees target, Column& column) {
  const auto cosine = [](float shared, float a, float b) {
    return shared / std::sqrt(std::max(a * b, 1.0F));
  };
  column.Add(cosine(evidence[kOutOut], source.out, target.in), 0.02F);
  column.Add(cosine(evidence[kOutIn], source.out, target.out), 0.02F);
  column.Add(cosine(evidence[kInOut], source.in, target.in), 0.02F);
  // What is not shared tells a clique that lacks a link from two cliques that overlap.
  column.Add(source.out - evidence[kOutOut], 0.5F);
  column.Add(target.in - evidence[kOutOut], 0.5F);
}

}  // namespace

LINKREC_VECTORISED Eigen::MatrixXf PairFeatures(const FeatureSources& sources,
                                                const Neighborhood& neighborhood,
                                                std::span<const NodeId> targets) {
  const NodeId source = neighborhood.source();
  const Degrees source_degrees(sources, source);
  std::array<float, kSourceFeatureCount> source_values;
  Column of_source(source_values.data());
  AddNode(sources, source, source_degrees, of_source);
  of_source.Add(neighborhood.nodes().size(), 1);
  of_source.Add(neighborhood.best()[kOutOutShare], 0.002F);
  of_source.Add(neighborhood.best()[kCoFollow], 0.002F);

  const orfp::Model& orfp = sources.orfp;
  const Eigen::VectorXf forward = orfp.Query(source);
  const Eigen::VectorXf backward = orfp.parameters().coupling.transpose() * orfp.Features(source);
  const Eigen::VectorXf direction = orfp.Features(source).normalized();
  // Looked up first, so that they wait for memory together.
  std::vector<Degrees> degrees;
  degrees.reserve(targets.size());
  for (const NodeId target : targets) degrees.emplace_back(sources, target);
  for (const NodeId target : targets) Prefetch(orfp.Features(target).data(), forward.size());

  Eigen::MatrixXf features(kFeatureCount, targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    const NodeId target = targets[i];
    const Evidence evidence = neighborhood.Of(target);
    const Degrees target_degrees = degrees[i];
    Column column(std::ranges::copy(source_values, features.col(i).data()).out);
    AddNode(sources, target, target_degrees, column);
    AddEvidence(evidence, neighborhood.best(), column);
    AddOverlaps(evidence, source_degrees, target_degrees, column);
    const bool dated = sources.profiles.timed() && evidence[kFollowsSource] > 0;
    column.Add(dated ? sources.profiles.Age(sources.graph, target, source) : 1, 0.002F);

    for (int row = 0; row < kOrfpFeatureCount; ++row) column.Add(1, 0);
  }
  TakeLogarithms(features.data(), features.size());

  for (size_t i = 0; i < targets.size(); ++i) {
    const float* latent = orfp.Features(targets[i]).data();
    const auto dot = [&](const float* other) { return Dot(other, latent, forward.size()); };
    const float length = std::sqrt(dot(latent)) + 1e-12F;
    float* last = features.col(i).data() + kFeatureCount - kOrfpFeatureCount;
    last[0] = orfp.parameters().bias + dot(forward.data());
    last[1] = orfp.parameters().bias + dot(backward.data());
    last[2] = std::log(1.001F - dot(direction.data()) / length);
    last[3] = length;
  }
  return features;
}

}  // namespace linkrec
