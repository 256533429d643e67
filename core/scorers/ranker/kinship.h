#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/scorers/ranker/column_leaders.h"
#include "core/scorers/ranker/learned_attribute.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

// What one attribute says about a source u and a node v. Below, n is the number of nodes that have
// a value.
struct AttributeEvidence {
  // The numbers of their values.
  float source_count = 0;
  float target_count = 0;
  // The sums of RarityOf, and of 1/n, over the values that they share.
  float shared_rarity = 0;
  float shared_share = 0;
  float likeness = 0;
  // The share of u's kin that follow v, each weighted by its likeness to u in this attribute.
  float followed_by_kin = 0;
  // For each of v's values, take the share of u's ties that have it. This is the mean of those
  // shares, and then the mean of their ratios to the share of all nodes that have it.
  float among_ties = 0;
  float lift_among_ties = 0;
};

// What all attributes together say in favor of v. The *kin* of u are the nodes whose attributes are
// most like its own, by the sum of each attribute's likeness times its weight.
enum KinSignal {
  // The share of the kin that follow v. In the second the closer kin count for more, and in the
  // third those that follow few.
  kKinFollow,
  kCloseKinFollow,
  kChoosyKinFollow,
  // kCloseKinFollow over the square root of v's in-degree, which finds the kin's own favorites.
  kKinFavorite,
  // These two only find candidates. The first is the weighted sum of likeness itself, and the
  // second adds the logarithm of v's degree.
  kKinship,
  kPopularKinship,
};

// Gathers the evidence of attributes for one source, in a walk of bounded length: from its values
// to the nodes that have them, and from the most alike of those to the nodes that they follow.
//
// The kin and those whom they follow count as reached, and get a place, as in Neighborhood. It
// holds 4 bytes of scratch space for each node of the graph and 16 for each text, so reuse it. It
// is not thread-safe, and its results are valid until the next Walk.
class Kinship {
 public:
  // The profiles and the attributes must outlive the use of the results. The source may be kNoNode.
  void Walk(const NodeProfiles& profiles, NodeId source,
            std::span<const LearnedAttribute> attributes);

  size_t attribute_count() const { return columns_.size(); }

  // These are indexed by place. The columns of a row are the values of KinSignal.
  std::span<const NodeId> nodes() const { return nodes_; }
  std::span<const FloatRow> signals() const { return signals_; }
  std::span<const uint32_t> in_degrees() const { return in_degrees_; }

  // Returns each signal's highest value.
  const FloatRow& best() const { return best_; }

  // The rest takes any node, kNoNode too.
  bool Reaches(NodeId node) const { return node < places_.size() && places_[node] != 0; }
  FloatRow SignalsOf(NodeId node) const {
    return Reaches(node) ? signals_[places_[node] - 1] : FloatRow{};
  }
  AttributeEvidence Of(size_t attribute, NodeId node) const;
  float WeightOf(size_t attribute) const { return columns_[attribute].learned->weight; }

  // Let the node divide a weight of 1 among its values, and each value its part among the nodes
  // that have it. This returns what the source gets, which is 0 if the two share no value.
  float ShareFrom(NodeId node) const;

 private:
  // What a text means to the source.
  struct Meaning {
    // These are 0 unless the source has it.
    float rarity = 0;
    float share = 0;
    float among_ties = 0;
    float lift_among_ties = 0;
  };

  struct Column {
    const LearnedAttribute* learned = nullptr;
    const TextSets* texts = nullptr;
    // The source's texts, the rarest first.
    std::vector<TextId> own;
    float own_rarity = 0;
    // This has an entry for each text, all zeros but for those in `meaningful`.
    std::vector<Meaning> meanings;
    std::vector<TextId> meaningful;
  };

  struct Kin {
    NodeId node;
    float kinship;
    FloatRow likeness;
  };

  void ClearPlaces();
  void Clear(size_t node_count, size_t attribute_count);
  void ReadSource(Column& column, std::span<const NodeId> ties) const;
  // Gives a place to each of the nodes that has none.
  void Reach(std::span<const NodeId> nodes);
  void ReachHolders(const Column& column, size_t steps);
  // Returns the node's likeness to the source in each attribute.
  FloatRow LikenessOf(NodeId node) const;
  float WorthOfFollowBy(NodeId node) const;
  // Returns the closest of the nodes that have been reached, closest first.
  std::vector<Kin> ClosestKin();
  // Replaces the estimates in signals_ by the evidence of these kin.
  void FollowKin(const std::vector<Kin>& all_kin);

  const NodeProfiles* profiles_ = nullptr;
  NodeId source_ = kNoNode;
  std::span<Column> columns_;
  std::array<Column, kMostLearnedAttributes> all_columns_;

  // For each node of the graph, this holds 1 + its place, or 0 if it has none.
  std::vector<uint32_t> places_;
  std::vector<NodeId> nodes_;
  std::vector<uint32_t> in_degrees_;
  std::vector<FloatRow> signals_;
  // A row has AttributeEvidence::followed_by_kin for each attribute.
  std::vector<FloatRow> followed_by_kin_;
  FloatRow best_{};
  std::vector<NodeId> buffer_;
  ColumnLeaders closest_;
};

}  // namespace linkrec
