#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <span>
#include <vector>

#include "core/graph/graph.h"
#include "core/ranking/node_profiles.h"

namespace linkrec {

// What the links around a source u say for a node v. Below, k is a middle node.
enum Signal {
  // How many k there are of each pattern: u→k→v, u→k←v, u←k→v and u←k←v.
  kOutOut,
  kOutIn,
  kInOut,
  kInIn,
  // The same, with each k sharing a weight of 1 among all whom it reaches that way.
  kOutOutShare,
  kOutInShare,
  kInOutShare,
  kInInShare,
  kMutualShare,  // over u↔k↔v
  kRecentShare,  // kOutOutShare, with each k weighted by how lately u followed it
  kAdamicAdar,
  kSameTaste,  // Σ 1/√in-degree over u→k←v
  kPi,         // the strengths of pi and pi-all
  kPiAll,
  kLargestShare,  // the largest single term of kOutOutShare
  // The third hop: whom those follow who are most like u.
  kCoFollow,       // alike in whom they follow
  kPeerFollow,     // alike in who follows them
  kCloseFollow,    // followed by u, and sharing most of their ties with u
  kFollowsSource,  // 1 if v→u
  kFollowedBySource,
  kSignalCount,
};

using Evidence = Eigen::Array<float, kSignalCount, 1>;

// Gathers the evidence for all nodes near one source in one walk, of bounded length: middle nodes
// go from the least connected up, since those say the most, until the budget is spent.
//
// Holds 4 bytes of scratch a node, so reuse it. Not thread-safe.
class Neighborhood {
 public:
  // `source` may be kNoNode.
  void Walk(const Graph& graph, const NodeProfiles& profiles, NodeId source);

  NodeId source() const { return source_; }
  // The nodes that have any evidence, and theirs, in the same order.
  std::span<const NodeId> nodes() const { return nodes_; }
  std::span<const Evidence> evidence() const { return std::span(evidence_).subspan(1); }

  bool Reaches(NodeId node) const { return node < slots_.size() && slots_[node] != 0; }
  // All zeros for a node that was not reached.
  const Evidence& Of(NodeId node) const { return evidence_[Reaches(node) ? slots_[node] : 0]; }

  // Each signal's highest value among the nodes that the source is free to follow.
  const Evidence& best() const { return best_; }

 private:
  struct Middle {
    uint32_t steps;
    NodeId node;
    bool followed;
    bool follower;
  };

  Evidence& At(NodeId node);
  std::vector<Middle> FirstHop(const Graph& graph);
  void SecondHop(const Graph& graph, const NodeProfiles& profiles, const Middle& middle);
  // Adds likeness² / √out-degree to `signal` of everyone whom the likest nodes follow.
  template <typename Likeness>
  void ThirdHop(const Graph& graph, Signal signal, size_t reached, Likeness likeness);

  NodeId source_ = kNoNode;
  std::vector<uint32_t> slots_;  // for each node its index in evidence_, where 0 stays all zeros
  std::vector<NodeId> nodes_;
  std::vector<Evidence> evidence_;
  Evidence best_;
  std::vector<NodeId> out_buffer_;
  std::vector<NodeId> in_buffer_;
};

}  // namespace linkrec
