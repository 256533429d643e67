#pragma once

#include <memory>

#include "core/graph/catalog.h"

namespace linkrec {

// What one request reads: a graph at one revision. Immutable, and valid for as long as it is held,
// even if the graph is deleted.
struct View {
  Revision revision = 0;
  GraphKey key = 0;
  std::shared_ptr<const Graph> graph;
};

}  // namespace linkrec
