#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/graph/cow_array.h"
#include "core/graph/graph.h"
#include "core/graph/link_changes.h"
#include "core/scorers/ranker/recency.h"
#include "core/scorers/ranker/trust.h"

namespace linkrec {

// One state of a graph, with what the ranker wants to know of its nodes that would take too long to
// count for each candidate. That depends only on the graph and the settings, and not on the states
// that came before. It is immutable. Any number may be asked about, kNoNode included.
class NodeProfiles {
 public:
  struct Settings {
    bool timed = false;
    // Without trust, every follow has full worth.
    std::shared_ptr<const Trust> trust;
    // See LinkClock.
    size_t resolution = 1;
  };

  // Takes time in proportion to the graph's size.
  NodeProfiles(std::shared_ptr<const Graph> graph, Settings settings, int threads = 0);

  // Returns the profiles of an earlier or later state of the same graph, at a cost in proportion to
  // the edits between the two. They share memory with these.
  NodeProfiles Of(std::shared_ptr<const Graph> graph) const;

  // Estimates the number of links in which another state of the graph differs from this one.
  uint64_t DistanceTo(const Graph& other) const;

  const Graph& graph() const { return *graph_; }
  const Settings& settings() const { return settings_; }

  // Returns how many of those whom the node follows follow it too.
  uint32_t Mutual(NodeId node) const {
    if (node >= graph_->node_count()) return 0;
    return graph_->undirected() ? graph_->OutDegree(node) : mutual_[node];
  }
  // Returns the total worth of the follows that the node has got.
  float Earned(NodeId node) const {
    if (node >= graph_->node_count()) return 0;
    return graph_->undirected() ? graph_->InDegree(node) : kWorthUnit * earned_[node];
  }
  // Starts to bring those two into the cache. GCC would drop a call of this.
  [[gnu::always_inline]] void Prefetch(NodeId node) const {
    if (node >= earned_.size()) return;
    __builtin_prefetch(&mutual_[node]);
    __builtin_prefetch(&earned_[node]);
  }

  // Returns null if the links' times are ignored.
  const Recency* recency() const { return recency_.get(); }

  // Returns the nodes that have the most followers, best first.
  const std::vector<NodeId>& most_followed() const { return most_followed_; }

 private:
  // Worths are added up as whole numbers of this fraction, so that the order does not matter.
  static constexpr float kWorthUnit = 1.0F / (1 << 16);

  uint64_t UnitsOfFollowBy(const Graph& graph, NodeId node) const;
  void FollowMutual(const Graph& before, const LinkChanges& changes);
  void FollowEarned(const Graph& before, const LinkChanges& changes, std::vector<NodeId> sources);
  void FindMostFollowed();
  void SetRecency(RecentLinks links);

  std::shared_ptr<const Graph> graph_;
  Settings settings_;
  // These two stay empty for an undirected graph.
  CowArray<uint32_t, 10> mutual_;
  CowArray<uint64_t, 9> earned_;
  std::shared_ptr<const Recency> recency_;
  std::vector<NodeId> most_followed_;
};

// Returns a pointer that does not own, so the graph must outlive its users and stay as it is.
inline std::shared_ptr<const Graph> Borrowed(const Graph& graph) {
  return {std::shared_ptr<void>(), &graph};
}

}  // namespace linkrec
