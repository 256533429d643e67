// Ways to hide some of a graph's links, so that a scorer can be asked to find them.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/random.h"
#include "core/graph/graph.h"

namespace linkrec {

// `known` has all the nodes of the whole graph, with the same numbers, and shares memory with it.
struct Split {
  Graph known;
  // An undirected link is listed once.
  std::vector<NodePair> hidden;
};

// Deals the links at random into `folds` parts, whose sizes differ by at most one, and hides part
// `fold`. The same seed deals the same way.
Split RandomSplit(const Graph& graph, int fold, int folds, uint64_t seed);

// Deals the nodes at random into `folds` parts, and takes away all links of part `fold`. Those that
// its nodes have made are hidden, and the others dropped. The same seed deals the same way.
Split NewcomerSplit(const Graph& graph, int fold, int folds, uint64_t seed);

// Hides the links whose time is from `begin` up to, but not including, `end`, and drops later ones.
Split TimeSplit(const Graph& graph, Time begin, Time end);

// A copy of a split's hidden links, for lookup by source. An undirected link is found from both
// ends. It is immutable.
class HiddenTargets {
 public:
  HiddenTargets(const Split& split, bool only_between_linked_nodes);

  // Both results ascend. The second is empty for a source without hidden links.
  std::vector<NodeId> sources() const;
  std::span<const NodeId> Of(NodeId source) const;

 private:
  // Link i is sources_[i] → targets_[i]. The links are sorted.
  std::vector<NodeId> sources_;
  std::vector<NodeId> targets_;
};

// Draws `count` pairs without a link, uniformly and possibly with repeats. It returns fewer if the
// graph is nearly complete.
std::vector<NodePair> SampleNonLinks(const Graph& graph, size_t count, Random& random);

}  // namespace linkrec
