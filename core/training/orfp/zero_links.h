#pragma once

#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/training/orfp/games.h"
#include "core/training/orfp/settings.h"

namespace linkrec::orfp {

// A pair to learn from, which is either a link or a 0-link (a pair without a link).
struct Example {
  NodeId source;
  NodeId target;
  float weight;
  bool link;
};

// Counts how many of one sweep's 0-links each game would keep, whichever game is played.
struct ZeroLinkCounts {
  uint64_t drawn = 0;
  uint64_t kept_by_connections = 0;
  uint64_t kept_by_co_author = 0;
};

// Draws pairs that are not linked, `zero_links` of them for each link in a sweep. The near ones
// among them are the ends of walks along two links, and a walk that ends at no 0-link is not made
// up for. The sampling draws the others, which are called far.
//
// It is thread-safe. The graph must outlive it, and must have both links and pairs without one. The
// settings must have their defaults filled in.
class ZeroLinks {
 public:
  ZeroLinks(const Graph& graph, const Settings& settings);

  // Appends `share` of a sweep's draws for `count` sources from `first` on, weighted by the game
  // and the recipe.
  void Draw(NodeId first, size_t count, double share, Random& random,
            std::vector<Example>& out) const;

  const ZeroLinkCounts& counts() const { return counts_; }

  // Returns β, the total weight of a sweep's far 0-links divided by the number of pairs without a
  // link.
  double sampled_share() const { return sampled_share_; }

 private:
  // These call visit(source, target) for `share` of a sweep's far or near 0-links.
  template <typename Visit>
  void ForEachFar(NodeId first, size_t count, double share, Random& random, Visit visit) const;
  template <typename Visit>
  void ForEachNear(NodeId first, size_t count, double share, Random& random, Visit visit) const;

  // Returns one of those whom the node follows, or kNoNode if there is none.
  NodeId Hop(NodeId node, Random& random) const;
  // Returns the weight that the game gives to a 0-link.
  float GameWeight(NodeId source, NodeId target) const;

  const Graph& graph_;
  Settings settings_;
  Games games_;
  // The number of far pairs drawn in a sweep, including those that turn out to be links.
  double attempts_ = 0;
  double degree_sum_ = 0;
  // The number of walks in a sweep for each entry of a source's list.
  double walks_ = 0;
  // If there are walks, these hold all nodes' lists one after another, and where each begins. The
  // graph's own lists cannot be indexed.
  std::vector<NodeId> followed_;
  std::vector<size_t> begins_;
  ZeroLinkCounts counts_;
  double sampled_share_ = 0;
};

}  // namespace linkrec::orfp
