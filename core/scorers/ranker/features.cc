// To add a feature, add a row to one of the two tables. Stored models refer to features by name, so
// rows may be reordered freely, but a feature whose value or floor changes needs a new name.

#include "core/scorers/ranker/features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/math/simd.h"
#include "core/math/vector_math.h"
#include "core/scorers/ranker/allowance.h"
#include "core/scorers/ranker/attribute_features.h"

namespace linkrec {
namespace {

struct Degrees {
  Degrees(const NodeProfiles& profiles, NodeId node)
      : out(node == kNoNode ? 0 : profiles.graph().OutDegree(node)),
        in(node == kNoNode ? 0 : profiles.graph().InDegree(node)),
        mutual(profiles.Mutual(node)) {}

  float MutualShareOfOut() const { return (mutual + 0.5F) / (out + 1); }
  float MutualShareOfIn() const { return (mutual + 0.5F) / (in + 1); }

  float out;
  float in;
  float mutual;
};

// What is known of one node of a pair, whichever the other is.
struct NodeFacts {
  NodeFacts(const NodeProfiles& profiles, NodeId id, Degrees its_degrees)
      : node(id), degrees(its_degrees) {
    if (profiles.recency() == nullptr) return;
    out = profiles.recency()->Following(id);
    in = profiles.graph().undirected() ? out : profiles.recency()->Followed(id);
  }

  NodeId node;
  Degrees degrees;
  Activity out;
  Activity in;
};

// Everything that a feature's value can be computed from.
struct Pair {
  const Neighborhood& neighborhood;
  NodeFacts source;
  NodeFacts target;
  Evidence evidence;
  Distance distance;
};

// Applies the bounds of allowance.h on what the target gains by being active.
void LeaveOutUnearnedActivity(Pair& p) {
  const NodeProfiles& profiles = p.neighborhood.profiles();
  if (!p.neighborhood.CountsActivityOf(p.target.node)) {
    p.target.in = p.target.out = {};
    LeaveOutOwnFreshFollows(p.evidence);
  } else if (!FollowsCount(profiles, p.target.node, p.source.node)) {
    p.target.out = {};
  }
}

template <Signal kSignal>
float Raw(const Pair& p) {
  return p.evidence[kSignal];
}

// The result is capped at 1, because a node that the source follows already can exceed the best.
template <Signal kSignal>
float RelativeToBest(const Pair& p) {
  return std::min(p.evidence[kSignal] / std::max(p.neighborhood.best()[kSignal], 1e-12F), 1.0F);
}

template <NodeFacts Pair::*kNode, Activity NodeFacts::*kDirection, size_t kDecay>
float Decayed(const Pair& p) {
  return (p.*kNode.*kDirection).decayed_degree[kDecay];
}

template <NodeFacts Pair::*kNode, Activity NodeFacts::*kDirection, float Activity::*kAge>
float AgeOf(const Pair& p) {
  return p.*kNode.*kDirection.*kAge;
}

float Cosine(float shared, float size, float other_size) {
  return shared / std::sqrt(std::max(size * other_size, 1.0F));
}

// Returns 1, the greatest age, if the target does not follow the source.
float AgeOfLinkToSource(const Pair& p) {
  if (p.evidence[kFollowsSource] == 0) return 1;
  const Time time = *p.neighborhood.graph().Out(p.target.node).Find(p.source.node);
  return p.neighborhood.profiles().recency()->clock().Age(time);
}

using enum Subject;

// Values span orders of magnitude, so the network gets ln(value + floor). The floor is about the
// least value that still means something.
struct Feature {
  using Value = float (*)(const Pair&);

  // Having a constructor makes a row that lacks a part fail to compile.
  constexpr Feature(std::string_view its_name, Subject its_subject, float its_floor,
                    Value its_value)
      : name(its_name), subject(its_subject), floor(its_floor), value(its_value) {}

  std::string_view name;
  Subject subject;
  float floor;
  Value value;
};

constexpr float kLeastAge = 2e-5F;

constexpr auto kUntimedFeatures = std::to_array<Feature>({
    // The source by itself.
    {"source_out_degree", kOfSource, 0.5F, [](const Pair& p) { return p.source.degrees.out; }},
    {"source_in_degree", kOfSource, 0.5F, [](const Pair& p) { return p.source.degrees.in; }},
    {"source_mutual_share_of_out", kOfSource, 0.02F,
     [](const Pair& p) { return p.source.degrees.MutualShareOfOut(); }},
    {"source_mutual_share_of_in", kOfSource, 0.02F,
     [](const Pair& p) { return p.source.degrees.MutualShareOfIn(); }},
    {"neighborhood_size", kOfSource, 1,
     [](const Pair& p) { return static_cast<float>(p.neighborhood.nodes().size()); }},
    {"best_out_out_share", kOfSource, 0.002F,
     [](const Pair& p) { return p.neighborhood.best()[kOutOutShare]; }},
    {"best_co_follow", kOfSource, 0.002F,
     [](const Pair& p) { return p.neighborhood.best()[kCoFollow]; }},

    // The target by itself.
    {"target_out_degree", kOwnFollows, 0.5F, [](const Pair& p) { return p.target.degrees.out; }},
    {"target_in_degree", kFollowers, 0.5F, [](const Pair& p) { return p.target.degrees.in; }},
    {"target_mutual_share_of_out", kOwnFollows, 0.02F,
     [](const Pair& p) { return p.target.degrees.MutualShareOfOut(); }},
    {"target_mutual_share_of_in", kOwnFollows, 0.02F,
     [](const Pair& p) { return p.target.degrees.MutualShareOfIn(); }},

    // The signals of evidence.h.
    {"out_out", kFollowedByFollowed, 0.3F, Raw<kOutOut>},
    {"out_in", kSameFollows, 0.3F, Raw<kOutIn>},
    {"in_out", kSameFollowers, 0.3F, Raw<kInOut>},
    {"in_in", kFollowsFollowers, 0.3F, Raw<kInIn>},
    {"adamic_adar", kFollowedByFollowed, 0.3F, Raw<kAdamicAdar>},
    {"follows_source", kFollowsUser, 0.3F, Raw<kFollowsSource>},
    {"out_out_share", kFollowedByFollowed, 0.002F, Raw<kOutOutShare>},
    {"out_in_share", kSameFollows, 0.002F, Raw<kOutInShare>},
    {"in_out_share", kSameFollowers, 0.002F, Raw<kInOutShare>},
    {"in_in_share", kFollowsFollowers, 0.002F, Raw<kInInShare>},
    {"mutual_share", kFollowedByFollowed, 0.002F, Raw<kMutualShare>},
    {"largest_share", kFollowedByFollowed, 0.002F, Raw<kLargestShare>},
    {"co_follow", kSimilarUsers, 0.002F, Raw<kCoFollow>},
    {"peer_follow", kSimilarUsers, 0.002F, Raw<kPeerFollow>},
    {"close_follow", kSimilarUsers, 0.002F, Raw<kCloseFollow>},
    {"pi", kFollowedByFollowed, 0.01F, Raw<kPi>},
    {"pi_all", kNearness, 0.01F, Raw<kPiAll>},

    // Some of those signals again, relative to those of the source's best candidate.
    {"relative_out_out", kFollowedByFollowed, 0.1F, RelativeToBest<kOutOut>},
    {"relative_out_out_share", kFollowedByFollowed, 0.1F, RelativeToBest<kOutOutShare>},
    {"relative_out_in_share", kSameFollows, 0.1F, RelativeToBest<kOutInShare>},
    {"relative_in_out_share", kSameFollowers, 0.1F, RelativeToBest<kInOutShare>},
    {"relative_pi", kFollowedByFollowed, 0.1F, RelativeToBest<kPi>},
    {"relative_co_follow", kSimilarUsers, 0.1F, RelativeToBest<kCoFollow>},
    {"relative_peer_follow", kSimilarUsers, 0.1F, RelativeToBest<kPeerFollow>},
    {"relative_close_follow", kSimilarUsers, 0.1F, RelativeToBest<kCloseFollow>},

    // The numbers of shared neighbors, relative to the two nodes' degrees.
    {"out_out_cosine", kFollowedByFollowed, 0.02F,
     [](const Pair&
            p) { return Cosine(p.evidence[kOutOut], p.source.degrees.out, p.target.degrees.in); }},
    {"out_in_cosine", kSameFollows, 0.02F,
     [](const Pair&
            p) { return Cosine(p.evidence[kOutIn], p.source.degrees.out, p.target.degrees.out); }},
    {"in_out_cosine", kSameFollowers, 0.02F,
     [](const Pair&
            p) { return Cosine(p.evidence[kInOut], p.source.degrees.in, p.target.degrees.in); }},

    // The neighbors that are not shared tell a clique that lacks one link from two cliques that
    // overlap.
    {"source_unshared_out", kFollowedByFollowed, 0.5F,
     [](const Pair& p) { return p.source.degrees.out - p.evidence[kOutOut]; }},
    {"target_unshared_in", kFollowers, 0.5F,
     [](const Pair& p) { return p.target.degrees.in - p.evidence[kOutOut]; }},

    // How far apart the two are.
    {"hops", kNearness, 0.5F, [](const Pair& p) -> float { return p.distance.hops; }},
    {"flow", kNearness, 1e-7F, [](const Pair& p) { return p.distance.flow; }},
    {"hops_searched", kNearness, 0.5F,
     [](const Pair& p) -> float { return p.distance.hops_searched; }},
    {"disconnected", kNearness, 0.3F,
     [](const Pair& p) { return p.distance.disconnected ? 1.0F : 0.0F; }},
    {"seen_from_target", kNearness, 1,
     [](const Pair& p) -> float { return p.distance.seen_from_target; }},
});

constexpr auto kTimedFeatures = std::to_array<Feature>({
    // How lately the source has followed others.
    {"source_out_decayed_1", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::out, 0>},
    {"source_out_decayed_2", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::out, 1>},
    {"source_out_decayed_3", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::out, 2>},
    {"source_out_decayed_4", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::out, 3>},
    {"source_out_decayed_5", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::out, 4>},
    {"source_out_latest_age", kOfSource, kLeastAge,
     AgeOf<&Pair::source, &NodeFacts::out, &Activity::latest_age>},
    {"source_out_second_latest_age", kOfSource, kLeastAge,
     AgeOf<&Pair::source, &NodeFacts::out, &Activity::second_latest_age>},
    {"source_out_first_age", kOfSource, kLeastAge,
     AgeOf<&Pair::source, &NodeFacts::out, &Activity::first_age>},
    // How lately the source has been followed.
    {"source_in_decayed_1", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::in, 0>},
    {"source_in_decayed_2", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::in, 1>},
    {"source_in_decayed_3", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::in, 2>},
    {"source_in_decayed_4", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::in, 3>},
    {"source_in_decayed_5", kOfSource, 0.03F, Decayed<&Pair::source, &NodeFacts::in, 4>},
    {"source_in_latest_age", kOfSource, kLeastAge,
     AgeOf<&Pair::source, &NodeFacts::in, &Activity::latest_age>},
    {"source_in_second_latest_age", kOfSource, kLeastAge,
     AgeOf<&Pair::source, &NodeFacts::in, &Activity::second_latest_age>},
    {"source_in_first_age", kOfSource, kLeastAge,
     AgeOf<&Pair::source, &NodeFacts::in, &Activity::first_age>},

    // How lately the target has followed others.
    {"target_out_decayed_1", kLatelyActive, 0.03F, Decayed<&Pair::target, &NodeFacts::out, 0>},
    {"target_out_decayed_2", kLatelyActive, 0.03F, Decayed<&Pair::target, &NodeFacts::out, 1>},
    {"target_out_decayed_3", kLatelyActive, 0.03F, Decayed<&Pair::target, &NodeFacts::out, 2>},
    {"target_out_decayed_4", kLatelyActive, 0.03F, Decayed<&Pair::target, &NodeFacts::out, 3>},
    {"target_out_decayed_5", kLatelyActive, 0.03F, Decayed<&Pair::target, &NodeFacts::out, 4>},
    {"target_out_latest_age", kLatelyActive, kLeastAge,
     AgeOf<&Pair::target, &NodeFacts::out, &Activity::latest_age>},
    {"target_out_second_latest_age", kLatelyActive, kLeastAge,
     AgeOf<&Pair::target, &NodeFacts::out, &Activity::second_latest_age>},
    {"target_out_first_age", kLatelyActive, kLeastAge,
     AgeOf<&Pair::target, &NodeFacts::out, &Activity::first_age>},
    // How lately the target has been followed.
    {"target_in_decayed_1", kLatelyFollowed, 0.03F, Decayed<&Pair::target, &NodeFacts::in, 0>},
    {"target_in_decayed_2", kLatelyFollowed, 0.03F, Decayed<&Pair::target, &NodeFacts::in, 1>},
    {"target_in_decayed_3", kLatelyFollowed, 0.03F, Decayed<&Pair::target, &NodeFacts::in, 2>},
    {"target_in_decayed_4", kLatelyFollowed, 0.03F, Decayed<&Pair::target, &NodeFacts::in, 3>},
    {"target_in_decayed_5", kLatelyFollowed, 0.03F, Decayed<&Pair::target, &NodeFacts::in, 4>},
    {"target_in_latest_age", kLatelyFollowed, kLeastAge,
     AgeOf<&Pair::target, &NodeFacts::in, &Activity::latest_age>},
    {"target_in_second_latest_age", kLatelyFollowed, kLeastAge,
     AgeOf<&Pair::target, &NodeFacts::in, &Activity::second_latest_age>},
    {"target_in_first_age", kLatelyFollowed, kLeastAge,
     AgeOf<&Pair::target, &NodeFacts::in, &Activity::first_age>},

    {"age_of_link_to_source", kFollowsUser, kLeastAge, AgeOfLinkToSource},
    {"recent_out_out_share", kFollowedByFollowed, 0.002F, Raw<kRecentShare>},
    {"fresh_out_out", kFollowedByFollowed, 0.01F, Raw<kFreshOutOut>},
    {"fresh_in_out", kSameFollowers, 0.01F, Raw<kFreshInOut>},
    {"fresh_out_in", kSameFollows, 0.01F, Raw<kFreshOutIn>},
    {"fresh_in_in", kFollowsFollowers, 0.01F, Raw<kFreshInIn>},
    {"both_fresh_out_out", kFollowedByFollowed, 0.001F, Raw<kBothFreshOutOut>},
    {"both_fresh_in_out", kSameFollowers, 0.001F, Raw<kBothFreshInOut>},
    {"both_fresh_out_in", kSameFollows, 0.001F, Raw<kBothFreshOutIn>},
    {"both_fresh_in_in", kFollowsFollowers, 0.001F, Raw<kBothFreshInIn>},
    {"lately_co_follow", kSimilarUsers, 0.001F, Raw<kLatelyCoFollow>},
    {"lately_peer_follow", kSimilarUsers, 0.001F, Raw<kLatelyPeerFollow>},
    {"fresh_co_follow", kSimilarUsers, 0.001F, Raw<kFreshCoFollow>},
    {"lately_peer_follower", kSimilarUsers, 0.001F, Raw<kLatelyPeerFollower>},
    {"latest_out_out", kFollowedByFollowed, 0.001F, Raw<kLatestOutOut>},
    {"latest_out_in", kSameFollows, 0.001F, Raw<kLatestOutIn>},

    {"relative_fresh_out_out", kFollowedByFollowed, 0.05F, RelativeToBest<kFreshOutOut>},
    {"relative_fresh_in_out", kSameFollowers, 0.05F, RelativeToBest<kFreshInOut>},
    {"relative_fresh_out_in", kSameFollows, 0.05F, RelativeToBest<kFreshOutIn>},
    {"relative_fresh_in_in", kFollowsFollowers, 0.05F, RelativeToBest<kFreshInIn>},
    {"relative_both_fresh_out_out", kFollowedByFollowed, 0.05F, RelativeToBest<kBothFreshOutOut>},
    {"relative_both_fresh_in_out", kSameFollowers, 0.05F, RelativeToBest<kBothFreshInOut>},
    {"relative_both_fresh_out_in", kSameFollows, 0.05F, RelativeToBest<kBothFreshOutIn>},
    {"relative_both_fresh_in_in", kFollowsFollowers, 0.05F, RelativeToBest<kBothFreshInIn>},
    {"relative_lately_co_follow", kSimilarUsers, 0.05F, RelativeToBest<kLatelyCoFollow>},
    {"relative_lately_peer_follow", kSimilarUsers, 0.05F, RelativeToBest<kLatelyPeerFollow>},
    {"relative_fresh_co_follow", kSimilarUsers, 0.05F, RelativeToBest<kFreshCoFollow>},
});

static_assert(kUntimedFeatures.size() >= kVectorWidth, "Network reads a column in whole vectors");

constexpr const Feature& FeatureAt(size_t row) {
  return row < kUntimedFeatures.size() ? kUntimedFeatures[row]
                                       : kTimedFeatures[row - kUntimedFeatures.size()];
}

// Writes the number whose logarithm is wanted for each feature of the table. The rows are
// constants here, so the compiler can inline each feature's value.
template <const auto& kTable>
void FillRows(const Pair& pair, float* rows) {
  const auto fill = [&]<size_t kRow>() {
    constexpr Feature::Value kValue = kTable[kRow].value;
    rows[kRow] = kValue(pair) + kTable[kRow].floor;
  };
  [&]<size_t... kRows>(std::index_sequence<kRows...>) {
    (fill.template operator()<kRows>(), ...);
  }(std::make_index_sequence<kTable.size()>());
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

std::vector<std::string> FeatureNames(bool timed, std::span<const LearnedAttribute> attributes) {
  std::vector<std::string> names;
  names.reserve(FeatureCount(timed, attributes.size()));
  for (int row = 0; row < FeatureCount(timed); ++row) names.emplace_back(FeatureAt(row).name);
  std::ranges::move(AttributeFeatureNames(attributes), std::back_inserter(names));
  return names;
}

int FeatureCount(bool timed, size_t attribute_count) {
  return kUntimedFeatures.size() + (timed ? kTimedFeatures.size() : 0) +
         AttributeFeatureCount(attribute_count);
}

Subject SubjectOf(int row, bool timed) {
  return row < FeatureCount(timed) ? FeatureAt(row).subject : kAttributes;
}

std::vector<int> SourceFeatureRows(bool timed) {
  std::vector<int> rows;
  for (int row = 0; row < FeatureCount(timed); ++row) {
    if (FeatureAt(row).subject == kOfSource) rows.push_back(row);
  }
  return rows;
}

LINKREC_VECTORISED Eigen::MatrixXf PairFeatures(const Neighborhood& neighborhood,
                                                std::span<const NodeId> targets) {
  const NodeProfiles& profiles = neighborhood.profiles();
  const bool timed = profiles.recency() != nullptr;
  const NodeFacts source(profiles, neighborhood.source(), Degrees(profiles, neighborhood.source()));
  // These lookups come first, in a short loop, so that their cache misses overlap.
  std::vector<Degrees> degrees;
  degrees.reserve(targets.size());
  for (const NodeId target : targets) degrees.emplace_back(profiles, target);

  const Kinship& kinship = neighborhood.kinship();
  const int link_rows = FeatureCount(timed);
  Eigen::MatrixXf features(FeatureCount(timed, kinship.attribute_count()), targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    Pair pair{.neighborhood = neighborhood,
              .source = source,
              .target = NodeFacts(profiles, targets[i], degrees[i]),
              .evidence = neighborhood.Of(targets[i]),
              .distance = neighborhood.DistanceTo(targets[i])};
    if (timed) LeaveOutUnearnedActivity(pair);
    float* const column = features.col(i).data();
    FillRows<kUntimedFeatures>(pair, column);
    if (timed) FillRows<kTimedFeatures>(pair, column + kUntimedFeatures.size());
    if (features.rows() > link_rows)
      FillAttributeRows(kinship, targets[i], degrees[i].in, column + link_rows);
  }
  TakeLogarithmsOfAll(features);
  return features;
}

}  // namespace linkrec
