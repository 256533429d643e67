#pragma once

#include <vector>

#include "core/graph/graph.h"

namespace linkrec {

// The links that one state of a graph has and another has not, with their times.
struct LinkChanges {
  // If one state was made from the other, in either order, this takes time in proportion to the
  // edits between them.
  static LinkChanges Between(const Graph& before, const Graph& after);

  // Both are sorted by source and target. A link whose time has changed is in both. An undirected
  // link is listed from each of its ends.
  std::vector<LinkEdit> removed;
  std::vector<LinkEdit> added;
};

}  // namespace linkrec
