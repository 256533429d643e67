#include "core/engine/store_check.h"

#include "core/base/error.h"
#include "core/models/model_shelf.h"
#include "core/storage/store.h"

namespace linkrec {
namespace {

// Decodes each of the graph's models, and returns how many there are.
absl::StatusOr<int> CheckModels(const Store& store, GraphKey graph) {
  LINKREC_ASSIGN_OR_RETURN(const v1::ModelIndex index, ReadModelIndex(store, graph));
  for (const v1::ModelInfo& info : index.models())
    LINKREC_RETURN_IF_ERROR(ReadModel(store, graph, info.version()).status());
  return index.models_size();
}

}  // namespace

absl::StatusOr<StoreReport> CheckStore(const std::filesystem::path& folder) {
  LINKREC_ASSIGN_OR_RETURN(const auto store, Store::OpenToRead(folder));
  const Catalog catalog = store->TakeOpenedCatalog();
  StoreReport report{{fmt::format("revision {}", catalog.revision)}};
  for (const auto& [name, entry] : catalog.graphs) {
    const absl::StatusOr<int> models = CheckModels(*store, entry.key);
    report.contents.push_back(fmt::format("graph {}: {} nodes, {} links, {} models", name,
                                          entry.graph->member_count(), entry.graph->link_count(),
                                          models.value_or(0)));
    if (!models.ok()) {
      report.damaged_models.push_back(
          fmt::format("the models of graph {}: {}", name, MessageOf(models.status())));
    }
  }
  return report;
}

}  // namespace linkrec
