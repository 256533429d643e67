// To add a feature, add a row to kFeatures. Stored models refer to features by name, so rows may be
// reordered freely, but a feature whose value or transform changes needs a new name.

#include "core/scorers/ranker/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/math/simd.h"
#include "core/math/vector_math.h"

namespace linkrec {
namespace {

struct Degrees {
  Degrees(const FeatureSources& sources, NodeId node)
      : out(node == kNoNode ? 0 : sources.graph.OutDegree(node)),
        in(node == kNoNode ? 0 : sources.graph.InDegree(node)),
        mutual(sources.profiles.Mutual(node)) {}

  float MutualShareOfOut() const { return (mutual + 0.5F) / (out + 1); }
  float MutualShareOfIn() const { return (mutual + 0.5F) / (in + 1); }

  float out;
  float in;
  float mutual;
};

// What is known of one node of a pair, whichever the other is.
struct NodeFacts {
  NodeFacts(const NodeProfiles& profiles, NodeId id, Degrees its_degrees)
      : node(id),
        degrees(its_degrees),
        recent_out(profiles.Following(id)),
        recent_in(profiles.Followed(id)) {}

  NodeId node;
  Degrees degrees;
  Recency recent_out;
  Recency recent_in;
};

// The vectors that a target's latent vector is multiplied with.
struct OrfpSource {
  OrfpSource(const orfp::Model& model, NodeId node)
      : forward(model.Query(node)),
        backward(model.parameters().coupling.transpose() * model.Features(node)),
        direction(model.Features(node).normalized()) {}

  Eigen::VectorXf forward;
  Eigen::VectorXf backward;
  Eigen::VectorXf direction;
};

struct OrfpTarget {
  OrfpTarget(const orfp::Model& model, NodeId node, size_t dimension)
      : latent(model.Features(node).data()),
        length(std::sqrt(Dot(latent, latent, dimension)) + 1e-12F) {}

  float Times(const Eigen::VectorXf& other) const {
    return Dot(other.data(), latent, other.size());
  }

  const float* latent;
  float length;
};

// Everything that a feature's value can be computed from.
struct Pair {
  const FeatureSources& sources;
  const Neighborhood& neighborhood;
  const NodeFacts& source;
  const OrfpSource& orfp_source;
  NodeFacts target;
  OrfpTarget orfp_target;
  Evidence evidence;
};

// The result is capped at 1, because a node that the source follows already can exceed the best.
float RelativeToBest(const Pair& p, Signal signal) {
  return std::min(p.evidence[signal] / std::max(p.neighborhood.best()[signal], 1e-12F), 1.0F);
}

float Cosine(float shared, float size, float other_size) {
  return shared / std::sqrt(std::max(size * other_size, 1.0F));
}

// Returns 1, the age of the oldest link, if the target does not follow the source or links have no
// times.
float AgeOfLinkToSource(const Pair& p) {
  const NodeProfiles& profiles = p.sources.profiles;
  const bool dated = profiles.timed() && p.evidence[kFollowsSource] > 0;
  return dated ? profiles.Age(p.sources.graph, p.target.node, p.source.node) : 1;
}

float OrfpScore(const Pair& p, const Eigen::VectorXf& query) {
  return p.sources.orfp.parameters().bias + p.orfp_target.Times(query);
}

float LogCosineDistance(const Pair& p) {
  return std::log(1.001F - p.orfp_target.Times(p.orfp_source.direction) / p.orfp_target.length);
}

enum Provenance { kFromLinks, kFromOrfp };

// What is done to a value before the network sees it.
struct Transform {
  bool logarithm;
  float floor;
};

// Most values span orders of magnitude, so they enter as ln(value + floor). The floor is about the
// least value that still means something.
constexpr Transform Log(float floor) { return {.logarithm = true, .floor = floor}; }
constexpr Transform kUnchanged = {.logarithm = false, .floor = 0};

struct Feature {
  using Value = float (*)(const Pair&);

  // Having a constructor makes a row that lacks a part fail to compile.
  constexpr Feature(std::string_view its_name, Provenance its_provenance, Transform its_transform,
                    Value its_value)
      : name(its_name), provenance(its_provenance), transform(its_transform), value(its_value) {}

  std::string_view name;
  Provenance provenance;
  Transform transform;
  Value value;
};

constexpr auto kFeatures = std::to_array<Feature>({
    // The source by itself.
    {"source_out_degree", kFromLinks, Log(0.5F),
     [](const Pair& p) { return p.source.degrees.out; }},
    {"source_in_degree", kFromLinks, Log(0.5F), [](const Pair& p) { return p.source.degrees.in; }},
    {"source_mutual_share_of_out", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.degrees.MutualShareOfOut(); }},
    {"source_mutual_share_of_in", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.degrees.MutualShareOfIn(); }},
    {"source_out_degree_short_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.recent_out.decayed_degree[0]; }},
    {"source_out_degree_medium_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.recent_out.decayed_degree[1]; }},
    {"source_out_degree_long_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.recent_out.decayed_degree[2]; }},
    {"source_latest_out_age", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.source.recent_out.latest_age; }},
    {"source_in_degree_short_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.recent_in.decayed_degree[0]; }},
    {"source_in_degree_medium_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.recent_in.decayed_degree[1]; }},
    {"source_in_degree_long_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.source.recent_in.decayed_degree[2]; }},
    {"source_latest_in_age", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.source.recent_in.latest_age; }},
    {"neighborhood_size", kFromLinks, Log(1),
     [](const Pair& p) { return static_cast<float>(p.neighborhood.nodes().size()); }},
    {"best_out_out_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.neighborhood.best()[kOutOutShare]; }},
    {"best_co_follow", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.neighborhood.best()[kCoFollow]; }},

    // The target by itself.
    {"target_out_degree", kFromLinks, Log(0.5F),
     [](const Pair& p) { return p.target.degrees.out; }},
    {"target_in_degree", kFromLinks, Log(0.5F), [](const Pair& p) { return p.target.degrees.in; }},
    {"target_mutual_share_of_out", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.degrees.MutualShareOfOut(); }},
    {"target_mutual_share_of_in", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.degrees.MutualShareOfIn(); }},
    {"target_out_degree_short_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.recent_out.decayed_degree[0]; }},
    {"target_out_degree_medium_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.recent_out.decayed_degree[1]; }},
    {"target_out_degree_long_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.recent_out.decayed_degree[2]; }},
    {"target_latest_out_age", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.target.recent_out.latest_age; }},
    {"target_in_degree_short_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.recent_in.decayed_degree[0]; }},
    {"target_in_degree_medium_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.recent_in.decayed_degree[1]; }},
    {"target_in_degree_long_term", kFromLinks, Log(0.02F),
     [](const Pair& p) { return p.target.recent_in.decayed_degree[2]; }},
    {"target_latest_in_age", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.target.recent_in.latest_age; }},

    // The signals of evidence.h.
    {"out_out", kFromLinks, Log(0.3F), [](const Pair& p) { return p.evidence[kOutOut]; }},
    {"out_in", kFromLinks, Log(0.3F), [](const Pair& p) { return p.evidence[kOutIn]; }},
    {"in_out", kFromLinks, Log(0.3F), [](const Pair& p) { return p.evidence[kInOut]; }},
    {"in_in", kFromLinks, Log(0.3F), [](const Pair& p) { return p.evidence[kInIn]; }},
    {"adamic_adar", kFromLinks, Log(0.3F), [](const Pair& p) { return p.evidence[kAdamicAdar]; }},
    {"follows_source", kFromLinks, Log(0.3F),
     [](const Pair& p) { return p.evidence[kFollowsSource]; }},
    {"out_out_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kOutOutShare]; }},
    {"out_in_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kOutInShare]; }},
    {"in_out_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kInOutShare]; }},
    {"in_in_share", kFromLinks, Log(0.002F), [](const Pair& p) { return p.evidence[kInInShare]; }},
    {"mutual_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kMutualShare]; }},
    {"recent_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kRecentShare]; }},
    {"largest_share", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kLargestShare]; }},
    {"co_follow", kFromLinks, Log(0.002F), [](const Pair& p) { return p.evidence[kCoFollow]; }},
    {"peer_follow", kFromLinks, Log(0.002F), [](const Pair& p) { return p.evidence[kPeerFollow]; }},
    {"close_follow", kFromLinks, Log(0.002F),
     [](const Pair& p) { return p.evidence[kCloseFollow]; }},
    {"pi", kFromLinks, Log(0.01F), [](const Pair& p) { return p.evidence[kPi]; }},
    {"pi_all", kFromLinks, Log(0.01F), [](const Pair& p) { return p.evidence[kPiAll]; }},

    // Some of those signals again, relative to those of the source's best candidate.
    {"relative_out_out", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kOutOut); }},
    {"relative_out_out_share", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kOutOutShare); }},
    {"relative_out_in_share", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kOutInShare); }},
    {"relative_in_out_share", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kInOutShare); }},
    {"relative_pi", kFromLinks, Log(0.1F), [](const Pair& p) { return RelativeToBest(p, kPi); }},
    {"relative_co_follow", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kCoFollow); }},
    {"relative_peer_follow", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kPeerFollow); }},
    {"relative_close_follow", kFromLinks, Log(0.1F),
     [](const Pair& p) { return RelativeToBest(p, kCloseFollow); }},

    // The numbers of shared neighbors, relative to the two nodes' degrees.
    {"out_out_cosine", kFromLinks, Log(0.02F),
     [](const Pair&
            p) { return Cosine(p.evidence[kOutOut], p.source.degrees.out, p.target.degrees.in); }},
    {"out_in_cosine", kFromLinks, Log(0.02F),
     [](const Pair&
            p) { return Cosine(p.evidence[kOutIn], p.source.degrees.out, p.target.degrees.out); }},
    {"in_out_cosine", kFromLinks, Log(0.02F),
     [](const Pair&
            p) { return Cosine(p.evidence[kInOut], p.source.degrees.in, p.target.degrees.in); }},

    // The neighbors that are not shared tell a clique that lacks one link from two cliques that
    // overlap.
    {"source_unshared_out", kFromLinks, Log(0.5F),
     [](const Pair& p) { return p.source.degrees.out - p.evidence[kOutOut]; }},
    {"target_unshared_in", kFromLinks, Log(0.5F),
     [](const Pair& p) { return p.target.degrees.in - p.evidence[kOutOut]; }},

    {"follows_source_age", kFromLinks, Log(0.002F), AgeOfLinkToSource},

    // ORFP's scores of the link and of its reverse, and how the two latent vectors compare.
    {"orfp_score", kFromOrfp, kUnchanged,
     [](const Pair& p) { return OrfpScore(p, p.orfp_source.forward); }},
    {"orfp_reverse_score", kFromOrfp, kUnchanged,
     [](const Pair& p) { return OrfpScore(p, p.orfp_source.backward); }},
    {"orfp_log_cosine_distance", kFromOrfp, kUnchanged, LogCosineDistance},
    {"orfp_target_length", kFromOrfp, kUnchanged,
     [](const Pair& p) { return p.orfp_target.length; }},
});

static_assert(kFeatures.size() >= kVectorWidth, "Network reads a column in whole vectors");

constexpr auto kNames = [] {
  std::array<std::string_view, kFeatures.size()> names;
  std::ranges::transform(kFeatures, names.begin(), &Feature::name);
  return names;
}();

constexpr size_t kUnchangedCount = std::ranges::count_if(
    kFeatures, [](const Feature& feature) { return !feature.transform.logarithm; });

// Calls visit.operator()<row>() for each row. The row is a constant there, so the compiler can
// inline the feature's value.
template <typename Visit>
void ForEachRow(Visit visit) {
  [&]<size_t... kRows>(std::index_sequence<kRows...>) {
    (visit.template operator()<kRows>(), ...);
  }(std::make_index_sequence<kFeatures.size()>());
}

// Writes the number whose logarithm is wanted into each row of the column. For a feature that takes
// no logarithm, it writes 1 and sets the value aside in `unchanged`.
void FillColumn(const Pair& pair, float* column, float* unchanged) {
  ForEachRow([&]<size_t kRow>() {
    constexpr Transform kTransform = kFeatures[kRow].transform;
    constexpr Feature::Value kValue = kFeatures[kRow].value;
    if constexpr (kTransform.logarithm) {
      column[kRow] = kValue(pair) + kTransform.floor;
    } else {
      column[kRow] = 1;
      *unchanged++ = kValue(pair);
    }
  });
}

// Puts the values that FillColumn set aside into their rows.
void RestoreUnchanged(const float* unchanged, float* column) {
  ForEachRow([&]<size_t kRow>() {
    if constexpr (!kFeatures[kRow].transform.logarithm) column[kRow] = *unchanged++;
  });
}

// Pads the last values to a whole vector, so that no result depends on its position in the matrix.
void TakeLogarithmsOfAll(Eigen::MatrixXf& matrix) {
  const size_t rest = matrix.size() % kVectorWidth;
  float* const tail = matrix.data() + matrix.size() - rest;
  TakeLogarithms(matrix.data(), matrix.size() - rest);
  std::array<float, kVectorWidth> padded;
  padded.fill(1);
  std::copy_n(tail, rest, padded.begin());
  TakeLogarithms(padded.data(), padded.size());
  std::copy_n(padded.begin(), rest, tail);
}

}  // namespace

std::span<const std::string_view> FeatureNames() { return kNames; }

std::vector<int> OrfpFeatureRows() {
  std::vector<int> rows;
  for (int row = 0; row < FeatureCount(); ++row) {
    if (kFeatures[row].provenance == kFromOrfp) rows.push_back(row);
  }
  return rows;
}

LINKREC_VECTORISED Eigen::MatrixXf PairFeatures(const FeatureSources& sources,
                                                const Neighborhood& neighborhood,
                                                std::span<const NodeId> targets) {
  const NodeFacts source(sources.profiles, neighborhood.source(),
                         Degrees(sources, neighborhood.source()));
  const OrfpSource orfp_source(sources.orfp, source.node);
  const size_t dimension = orfp_source.forward.size();
  // These lookups come first, in short loops, so that their cache misses overlap.
  std::vector<Degrees> degrees;
  degrees.reserve(targets.size());
  for (const NodeId target : targets) degrees.emplace_back(sources, target);
  for (const NodeId target : targets) Prefetch(sources.orfp.Features(target).data(), dimension);

  Eigen::MatrixXf features(kFeatures.size(), targets.size());
  Eigen::MatrixXf unchanged(kUnchangedCount, targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    const Pair pair{.sources = sources,
                    .neighborhood = neighborhood,
                    .source = source,
                    .orfp_source = orfp_source,
                    .target = NodeFacts(sources.profiles, targets[i], degrees[i]),
                    .orfp_target = OrfpTarget(sources.orfp, targets[i], dimension),
                    .evidence = neighborhood.Of(targets[i])};
    FillColumn(pair, features.col(i).data(), unchanged.col(i).data());
  }
  TakeLogarithmsOfAll(features);
  for (size_t i = 0; i < targets.size(); ++i) {
    RestoreUnchanged(unchanged.col(i).data(), features.col(i).data());
  }
  return features;
}

}  // namespace linkrec
