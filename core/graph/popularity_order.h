#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "core/graph/cow_array.h"
#include "core/graph/types.h"

namespace linkrec {

class Graph;

// Keeps a graph's nodes ready to be listed in the order of Graph::MoreFollowed, without sorting
// them: a tournament tree, in which a changed degree replays one match on each level. Nodes that
// are not visible lose every match, so they cost a listing nothing, however many they are.
class PopularityOrder {
 public:
  // `changed` holds every node that is new or whose in-degree or visibility changed, in any order.
  void Update(const Graph& graph, std::vector<NodeId> changed);

  // Visits the visible nodes, most followed first, while `visit` returns true.
  void ForEach(const Graph& graph, absl::FunctionRef<bool(NodeId)> visit) const;

 private:
  static constexpr size_t kGroup = 8;

  // Level 0 is the nodes themselves.
  size_t Width(const Graph& graph, size_t level) const;
  NodeId Winner(size_t level, size_t index) const {
    return level == 0 ? index : winners_[level - 1][index];
  }

  // Entry i of each level is the best of entries [i * kGroup, (i + 1) * kGroup) one level down.
  // The top level has one entry.
  std::vector<CowArray<NodeId, 9>> winners_;
};

}  // namespace linkrec
