#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/scorers/formulas/first_hop.h"
#include "core/scorers/ranker/column_leaders.h"
#include "core/scorers/ranker/evidence.h"
#include "core/scorers/ranker/kinship.h"
#include "core/scorers/ranker/node_profiles.h"

namespace linkrec {

// How far apart two nodes are, along links in any direction.
struct Distance {
  // The length of the shortest path that was found, or 0 if none was.
  int hops = 0;
  // About the chance that a random walk from the source takes such a path.
  float flow = 0;
  // If no path was found, this is the number of links that the two searches have gone together.
  int hops_searched = 0;
  // Whether one of the searches has seen all that its node is connected with, and found no path.
  bool disconnected = false;
  // The number of nodes that the search from the target has seen.
  int seen_from_target = 0;
};

// Gathers the evidence for all nodes near one source in one walk of bounded length.
//
// Each node reached gets a *place*, which is its index in the arrays below, so that the evidence is
// compact whatever the size of the graph. It holds 4 bytes of scratch space for each node of the
// graph, so reuse it. It is not thread-safe, and its results are valid until the next Walk.
class Neighborhood {
 public:
  // The profiles and the attributes must outlive the use of the results. If `source` is kNoNode, no
  // node is reached.
  void Walk(const NodeProfiles& profiles, NodeId source,
            std::span<const LearnedAttribute> attributes = {});

  const NodeProfiles& profiles() const { return *profiles_; }
  const Graph& graph() const { return *graph_; }
  NodeId source() const { return source_; }
  // Returns the evidence of the attributes. All else here is about links alone.
  const Kinship& kinship() const { return kinship_; }

  // Whether the walk left out links within two hops.
  bool cut() const { return cut_; }

  // Returns the nodes that have any evidence, indexed by place.
  std::span<const NodeId> nodes() const { return {nodes_.data(), count_}; }

  // These are indexed by place too. A group of signals ends early if the rest would be zeros.
  std::span<const FloatRow> Group(size_t group) const { return groups_[group]; }
  std::span<const uint32_t> in_degrees() const { return in_degrees_; }
  // A place is open, and has the value 1, unless its node is the source, is followed by the source,
  // or is shunned by it. Otherwise it has the value 0.
  std::span<const float> open() const { return open_; }

  bool IsOpen(NodeId node) const {
    return Reaches(node) ? open_[places_[node] - 1] > 0 : node != source_;
  }

  // Returns the nodes linked with the source, or a sample of them. They have the first places.
  std::span<const Middle> middles() const { return middles_; }

  bool Reaches(NodeId node) const { return node < places_.size() && places_[node] != 0; }

  // Returns the evidence for any node, including kNoNode and nodes that were not reached. What the
  // node's own follows add is left out unless FollowsCount allows it.
  Evidence Of(NodeId node) const;

  // Returns whether the node may be offered to the source within the bounds of allowance.h. That is
  // so if someone whom the source follows follows it, or if its own allowance suffices. The node
  // may be kNoNode.
  bool IsVouchedFor(NodeId node) const;

  // Returns whether the network decides the node's score. It must be vouched for, and have a link
  // or share a value with the source. The node may be kNoNode.
  bool MayBeJudged(NodeId node) const {
    return node != kNoNode && (graph_->HasLinks(node) || kinship_.ShareFrom(node) > 0) &&
           IsVouchedFor(node);
  }

  // Returns whether it may speak for the node that it has just been active. That is so if it is no
  // stranger to the source, or if ActivityCounts allows it.
  bool CountsActivityOf(NodeId node) const;

  // Returns how the node, which may be kNoNode, is connected with the source. Unless the walk has
  // reached it, a short search from the node looks for the nodes that the walk has reached.
  Distance DistanceTo(NodeId node) const;
  // Returns only what the walk itself has found, which has 0 hops for a node beyond it.
  Distance WalkedDistanceTo(NodeId node) const {
    return Reaches(node) ? DistanceOf(places_[node] - 1) : Distance();
  }

  // Returns each signal's highest value among the open places.
  const Evidence& best() const { return best_; }

 private:
  // The values of one place that the second hop handles singly, and not as a vector.
  struct Tally {
    float variance;
    // The latest middle node that this node follows, counted from 1.
    uint32_t last_middle;
    float mutual_share;
    float largest_share;
  };

  void Clear(size_t node_count);
  // Gives a place to each node that has none, and appends all the nodes' places to steps_.
  void Reach(std::span<const NodeId> nodes);
  void Reach(const NeighborList& list);
  // Fills in_degrees_ and open_ for the places that were given since the last call.
  void InitialiseNewPlaces();
  void CloseShunned();
  void SecondHop();
  void ThirdHop();
  void MarkTies();
  // Returns a signal of a place for writing, and makes room for it.
  float& At(size_t place, Signal signal);
  // Returns a signal of a place, which may lie beyond the end of the signal's group.
  float Get(size_t place, Signal signal) const {
    const std::vector<FloatRow>& group = groups_[GroupOf(signal)];
    return place < group.size() ? group[place][ColumnOf(signal)] : 0;
  }
  // Gives the node a place if it has none, and returns it.
  uint32_t PlaceFor(NodeId node);

  // These are in neighborhood_far.cc.
  void Spread();
  // Returns the hops and the flow of a place.
  Distance DistanceOf(size_t place) const;

  // These are in neighborhood_fresh.cc.
  void FreshSecondHop(const Recency& recency);
  void FreshThirdHop(const Recency& recency);

  const Graph* graph_ = nullptr;
  const NodeProfiles* profiles_ = nullptr;
  NodeId source_ = kNoNode;
  bool cut_ = false;
  FirstHop first_hop_;
  std::vector<Middle> middles_;
  // The places below this one are within two links of the source.
  size_t near_count_ = 0;
  // The walk has reached every node within this many links.
  int radius_ = 0;
  // Whether it has reached all that the source is connected with.
  bool exhausted_ = false;

  // For each node of the graph, this holds 1 + its place, or 0 if it has none.
  std::vector<uint32_t> places_;
  // The node at each place. Only the first count_ entries are in use.
  std::vector<NodeId> nodes_;
  size_t count_ = 0;
  // The place that each step of the walk leads to. Only the first step_count_ entries are in use.
  std::vector<uint32_t> steps_;
  size_t step_count_ = 0;

  std::vector<uint32_t> in_degrees_;
  std::vector<float> open_;
  std::vector<Tally> tallies_;
  std::array<std::vector<FloatRow>, kSignalGroups> groups_;
  Evidence best_;

  std::vector<FloatRow> similarities_;
  ColumnLeaders most_similar_;
  Kinship kinship_;
};

}  // namespace linkrec
