#include "core/engine/engine.h"

#include "core/base/error.h"
#include "core/engine/draft.h"

namespace linkrec {

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(const EngineOptions& options) {
  LINKREC_ASSIGN_OR_RETURN(auto store, Store::Open(options.data, options.env));
  LINKREC_ASSIGN_OR_RETURN(Catalog loaded, store->Load());
  return std::unique_ptr<Engine>(new Engine(std::move(store), std::move(loaded)));
}

absl::StatusOr<View> Engine::Pin(std::string_view graph, Revision min_revision) const {
  const std::shared_ptr<const Catalog> current = catalog();
  // A write is visible before it is acknowledged, so there is nothing to wait for.
  if (min_revision > current->revision) {
    return Error(Reason::kRevisionNotReached, "min_revision: is {}, but the store is at {}",
                 min_revision, current->revision);
  }
  const auto found = current->graphs.find(graph);
  if (found == current->graphs.end()) return GraphNotFound(graph);
  return View{current->revision, found->second.key, found->second.graph};
}

}  // namespace linkrec
