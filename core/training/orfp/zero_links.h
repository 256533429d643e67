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

// Draws pairs that are not linked, `zero_links` of them for each link in a sweep. It is
// thread-safe. The graph must outlive it, and must have both links and pairs without one.
class ZeroLinks {
 public:
  ZeroLinks(const Graph& graph, const Settings& settings);

  // Appends `share` of a sweep's draws for `count` sources from `first` on, weighted by the game.
  void Draw(NodeId first, size_t count, double share, Random& random,
            std::vector<Example>& out) const;

  const ZeroLinkCounts& counts() const { return counts_; }

  // Returns β, the total weight of a sweep's 0-links divided by the number of pairs without a link.
  double sampled_share() const { return sampled_share_; }

 private:
  template <typename Visit>
  void ForEachDraw(NodeId first, size_t count, double share, Random& random, Visit visit) const;

  const Graph& graph_;
  Settings settings_;
  Games games_;
  // The number of pairs drawn in a sweep, including those that turn out to be links.
  double attempts_ = 0;
  double degree_sum_ = 0;
  ZeroLinkCounts counts_;
  double sampled_share_ = 0;
};

}  // namespace linkrec::orfp
