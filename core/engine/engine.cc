#include "core/engine/engine.h"

#include "core/base/error.h"
#include "core/engine/draft.h"

namespace linkrec {

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(const EngineOptions& options) {
  LINKREC_ASSIGN_OR_RETURN(auto store, Store::Open(options.data, options.env));
  LINKREC_ASSIGN_OR_RETURN(Catalog loaded, store->Load());
  return std::unique_ptr<Engine>(new Engine(std::move(store), std::move(loaded), options.models));
}

absl::StatusOr<WriteResult> Engine::Write(Command command) {
  const std::string graph = command.graph;
  const GraphKey key = PinGraph(*catalog(), graph).value_or(View()).key;
  const bool deletes = std::holds_alternative<DeleteGraph>(command.action);
  const auto* edit = std::get_if<EditLinks>(&command.action);
  const bool imports = edit != nullptr && edit->undirected.has_value();

  LINKREC_ASSIGN_OR_RETURN(const WriteResult result, writer_.Write(std::move(command)));
  if (imports && result.counts.added > 0) keeper_.NoteImport(graph);
  if (deletes) {
    keeper_.jobs().CancelIf([&](const v1::Job& job) { return job.graph() == graph; });
    // The graph is gone in any case, and later compactions free the space if this fails.
    store_->Purge(key).IgnoreError();
  }
  return result;
}

absl::StatusOr<View> Engine::Pin(std::string_view graph, Revision min_revision) const {
  const std::shared_ptr<const Catalog> current = catalog();
  // A write is visible before it is acknowledged, so there is nothing to wait for.
  if (min_revision > current->revision) {
    return Error(Reason::kRevisionNotReached, "min_revision: is {}, but the store is at {}",
                 min_revision, current->revision);
  }
  LINKREC_ASSIGN_OR_RETURN(View view, PinGraph(*current, graph));
  view.models = keeper_.shelf().Get(view.key)->served;
  return view;
}

}  // namespace linkrec
