#pragma once

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/graph/catalog.h"
#include "core/scorers/live_model.h"

namespace linkrec {

// What one request reads: a graph at one revision, and one version of each of its models.
// Immutable, and valid for as long as it is held, even if the graph is deleted.
struct View {
  Revision revision = 0;
  GraphKey key = 0;
  std::shared_ptr<const Graph> graph;
  // What answers are drawn from; see Graph::Public. The models follow this one.
  std::shared_ptr<const Graph> public_graph;
  ServedModels models;
  // This is null in a view that no catalog has given, in which nothing has been shown.
  std::shared_ptr<const Feedback> feedback;
};

// Returns a view that has no models, or fails if the catalog has no such graph.
inline absl::StatusOr<View> PinGraph(const Catalog& catalog, std::string_view name) {
  const auto found = catalog.graphs.find(name);
  if (found == catalog.graphs.end()) return GraphNotFound(name);
  const CatalogEntry& entry = found->second;
  return View{catalog.revision, entry.key, entry.graph, entry.public_graph, {}, entry.feedback};
}

}  // namespace linkrec
