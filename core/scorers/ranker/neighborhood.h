#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/formulas/first_hop.h"
#include "core/scorers/ranker/column_leaders.h"
#include "core/scorers/ranker/evidence.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

// Gathers the evidence for all nodes near one source in one walk of bounded length.
//
// The nodes reached get consecutive places, so that their evidence is compact whatever the size of
// the graph. Holds 4 bytes of scratch a node, so reuse it. Not thread-safe.
class Neighborhood {
 public:
  // `source` may be kNoNode. Both must outlive the use of the results.
  void Walk(const Graph& graph, const NodeProfiles& profiles, NodeId source);

  NodeId source() const { return source_; }

  // Whether the walk left out links within two hops.
  bool cut() const { return cut_; }

  // The nodes that have any evidence, by place.
  std::span<const NodeId> nodes() const { return {nodes_.data(), count_}; }

  // By place too. A group ends early where the rest of it would be zeros.
  std::span<const FloatRow> Group(size_t group) const { return groups_[group]; }
  std::span<const uint32_t> in_degrees() const { return in_degrees_; }
  // 1 if the source is free to follow the node, otherwise 0.
  std::span<const float> open() const { return open_; }

  // The source's ties, or a sample of them, which have the first places.
  std::span<const Middle> middles() const { return middles_; }

  bool Reaches(NodeId node) const { return node < places_.size() && places_[node] != 0; }

  // Any node, kNoNode too. Leaves out what the node's own follows add, unless FollowsCount.
  Evidence Of(NodeId node) const;

  // Whether the node may be offered to the source, within the bounds of allowance.h: because
  // someone whom the source follows follows it, or else by its own allowance. Any node.
  bool IsVouchedFor(NodeId node) const;

  // Each signal's highest value among the nodes that the source is free to follow.
  const Evidence& best() const { return best_; }

 private:
  // What the second hop needs, and sums one by one, for a place.
  struct Tally {
    float variance;
    uint32_t last_middle;  // the latest that follows the node, counted from 1
    float pi_all;
    float largest_share;
  };

  void Clear(size_t node_count);
  // Gives the nodes places if they are new, and appends those to steps_.
  void Reach(std::span<const NodeId> nodes);
  void Reach(const NeighborList& list);
  // For the places that are new.
  void InitialiseNewPlaces();
  void CloseBlocked();
  void SecondHop(const NodeProfiles& profiles);
  void ThirdHop();
  void MarkTies();

  const Graph* graph_ = nullptr;
  const NodeProfiles* profiles_ = nullptr;
  NodeId source_ = kNoNode;
  bool cut_ = false;
  FirstHop first_hop_;
  std::vector<Middle> middles_;

  std::vector<uint32_t> places_;  // for each node 1 + its place, or 0
  std::vector<NodeId> nodes_;     // with spare entries after the first count_
  size_t count_ = 0;
  std::vector<uint32_t> steps_;  // likewise
  size_t step_count_ = 0;

  std::vector<uint32_t> in_degrees_;
  std::vector<float> open_;
  std::vector<Tally> tallies_;
  std::array<std::vector<FloatRow>, kSignalGroups> groups_;
  Evidence best_;

  std::vector<FloatRow> similarities_;
  ColumnLeaders most_similar_;
};

}  // namespace linkrec
