#include "core/graph/catalog.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace linkrec {

absl::Status GraphNotFound(std::string_view name) {
  return Error(Reason::kGraphNotFound,
               "graph: there is no graph called {}; importing or adding a link creates it",
               Quoted(name));
}

const CatalogEntry* SameGraph(const Catalog& catalog, const std::string& name, GraphKey key) {
  const auto found = catalog.graphs.find(name);
  return found == catalog.graphs.end() || found->second.key != key ? nullptr : &found->second;
}

void DerivePublicGraphs(const Catalog& before, Catalog& after) {
  for (auto& [name, entry] : after.graphs) {
    const CatalogEntry* old = SameGraph(before, name, entry.key);
    if (old != nullptr && old->graph == entry.graph) {
      entry.public_graph = old->public_graph;
    } else if (entry.graph->names().private_count() == 0) {
      entry.public_graph = entry.graph;
    } else {
      entry.public_graph = std::make_shared<const Graph>(
          old == nullptr ? entry.graph->Public()
                         : entry.graph->Public(*old->graph, *old->public_graph));
    }
  }
}

}  // namespace linkrec
