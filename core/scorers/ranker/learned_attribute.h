#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "core/graph/graph.h"
#include "core/math/simd.h"

namespace linkrec {

// A ranker uses at most this many attributes, so that one step of their walk is one vector
// addition.
inline constexpr size_t kMostLearnedAttributes = kVectorWidth;

// What a ranker knows of an attribute. It holds none of its values.
struct LearnedAttribute {
  // Returns the attribute's texts, or null if the graph has dropped it or no longer lets it be
  // used.
  const TextSets* In(const Graph& graph) const {
    const Attribute* attribute = graph.attributes().Find(name);
    return attribute != nullptr && attribute->may_be_learned() ? &attribute->texts : nullptr;
  }

  // Returns how much each value of a node that has `count` of them is worth. Anyone can claim any
  // values, so beyond the usual count, claiming more gains less.
  float WorthOfEach(size_t count) const {
    const float share = std::min(1.0F * usual_count / std::max<size_t>(count, 1), 1.0F);
    return share * share;
  }

  std::string name;
  // About how much the log-odds of a link rise with the likeness of two nodes in this attribute.
  float weight = 0;
  // Few of the accounts that training saw had more values than this.
  uint32_t usual_count = 1;
};

// Returns how telling it is to share the text, which is the more so the fewer nodes have it.
inline float RarityOf(const TextSets& texts, TextId id) {
  return std::log((texts.node_count() + 1.0) / texts.Holders(id).size());
}

// Returns the likeness of two nodes in one attribute, which is 1 if they have the same values and 0
// if they share none. The rarities are sums: over the shared values, and over the first node's.
inline float LikenessFrom(float shared_rarity, float own_rarity, size_t own_count,
                          size_t other_count) {
  if (shared_rarity == 0) return 0;
  return std::min(shared_rarity / own_rarity * std::sqrt(1.0F * own_count / other_count), 1.0F);
}

}  // namespace linkrec
