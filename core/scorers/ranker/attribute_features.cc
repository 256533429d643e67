// The rules at the top of features.cc hold for these tables too.

#include "core/scorers/ranker/attribute_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace linkrec {
namespace {

// What all attributes together say about a pair.
struct Together {
  const FloatRow& best;
  FloatRow signals;
  float kinship;
};

struct OfOne : AttributeEvidence {
  float target_in_degree;
};

template <typename Facts>
struct Feature {
  std::string_view name;
  float floor;
  float (*value)(const Facts&);
};

template <KinSignal kSignal>
float Raw(const Together& t) {
  return t.signals[kSignal];
}

template <KinSignal kSignal>
float RelativeToBest(const Together& t) {
  return t.signals[kSignal] / std::max(t.best[kSignal], 1e-12F);
}

template <float AttributeEvidence::*kField>
float Field(const OfOne& one) {
  return one.*kField;
}

constexpr auto kTogether = std::to_array<Feature<Together>>({
    {"kinship", 0.3F, [](const Together& t) { return t.kinship; }},
    {"best_kinship", 0.3F, [](const Together& t) { return t.best[kKinship]; }},
    {"best_close_kin_follow", 0.01F, [](const Together& t) { return t.best[kCloseKinFollow]; }},
    {"kin_follow", 0.005F, Raw<kKinFollow>},
    {"close_kin_follow", 0.005F, Raw<kCloseKinFollow>},
    {"choosy_kin_follow", 0.001F, Raw<kChoosyKinFollow>},
    {"kin_favorite", 0.001F, Raw<kKinFavorite>},
    {"relative_close_kin_follow", 0.1F, RelativeToBest<kCloseKinFollow>},
    {"relative_kin_favorite", 0.1F, RelativeToBest<kKinFavorite>},
});

// Each attribute has these, with a colon and its name after theirs.
constexpr auto kOfEach = std::to_array<Feature<OfOne>>({
    {"source_count", 0.5F, Field<&OfOne::source_count>},
    {"target_count", 0.5F, Field<&OfOne::target_count>},
    {"shared_rarity", 0.5F, Field<&OfOne::shared_rarity>},
    {"shared_share", 0.002F, Field<&OfOne::shared_share>},
    {"likeness", 0.05F, Field<&OfOne::likeness>},
    {"followed_by_kin", 0.005F, Field<&OfOne::followed_by_kin>},
    {"kin_among_followers", 0.0002F,
     [](const OfOne& one) { return one.followed_by_kin / (one.target_in_degree + 1); }},
    {"among_ties", 0.02F, Field<&OfOne::among_ties>},
    {"lift_among_ties", 0.3F, Field<&OfOne::lift_among_ties>},
});

}  // namespace

int AttributeFeatureCount(size_t attribute_count) {
  return attribute_count == 0 ? 0 : attribute_count * kOfEach.size() + kTogether.size();
}

std::vector<std::string> AttributeFeatureNames(std::span<const LearnedAttribute> attributes) {
  std::vector<std::string> names;
  if (attributes.empty()) return names;
  for (const LearnedAttribute& attribute : attributes) {
    for (const auto& feature : kOfEach)
      names.push_back(std::string(feature.name) + ":" + attribute.name);
  }
  for (const auto& feature : kTogether) names.emplace_back(feature.name);
  return names;
}

void FillAttributeRows(const Kinship& kinship, NodeId target, float target_in_degree, float* rows) {
  Together together{kinship.best(), kinship.SignalsOf(target), 0};
  for (size_t attribute = 0; attribute < kinship.attribute_count(); ++attribute) {
    const OfOne one{kinship.Of(attribute, target), target_in_degree};
    together.kinship += kinship.WeightOf(attribute) * one.likeness;
    for (const auto& feature : kOfEach) *rows++ = feature.value(one) + feature.floor;
  }
  for (const auto& feature : kTogether) *rows++ = feature.value(together) + feature.floor;
}

}  // namespace linkrec
