#include "core/engine/engine.h"

#include "core/base/error.h"
#include "core/base/ticker.h"
#include "core/engine/draft.h"

namespace linkrec {

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(const EngineOptions& options) {
  LINKREC_ASSIGN_OR_RETURN(auto store, Store::Open(options.data, options.env));
  LINKREC_ASSIGN_OR_RETURN(Catalog loaded, store->Load());
  return std::unique_ptr<Engine>(new Engine(std::move(store), std::move(loaded), options));
}

Engine::Engine(std::unique_ptr<Store> store, Catalog loaded, const EngineOptions& options)
    : options_(options),
      store_(std::move(store)),
      committer_(*store_, std::move(loaded)),
      writer_(committer_),
      keeper_(*store_, committer_, options.models) {
  Mend();
  mender_ = Every(std::chrono::milliseconds(500), [this] { Mend(); });
}

void Engine::Mend() {
  committer_.Recover();
  absl::Status fault = WriteFailure();
  if (fault.ok()) fault = PurgeDeleted();
  const std::string kind = ReasonOf(fault);
  if (std::exchange(logged_fault_, kind) == kind) return;
  options_.models.log(fault.ok() ? Severity::kInfo : Severity::kError,
                      fault.ok() ? "writes work again" : std::string(fault.message()));
}

absl::StatusOr<WriteResult> Engine::Write(Command command) {
  const std::string graph = command.graph;
  const bool deletes_graph = std::holds_alternative<DeleteGraph>(command.action);
  const bool deletes_nodes = std::holds_alternative<DeleteNodes>(command.action);
  const auto* edit = std::get_if<EditLinks>(&command.action);
  const bool imports = edit != nullptr && edit->undirected.has_value();

  LINKREC_ASSIGN_OR_RETURN(const WriteResult result, writer_.Write(std::move(command)));
  if (imports) keeper_.TrainWhereDue();  // at once, so that the importer finds the job
  if (deletes_graph)
    keeper_.jobs().CancelIf([&](const v1::Job& job) { return job.graph() == graph; });
  if (deletes_graph || deletes_nodes) LINKREC_RETURN_IF_ERROR(PurgeDeleted());
  return result;
}

absl::Status Engine::PurgeDeleted() {
  const auto purge = [&]() -> absl::Status {
    const std::lock_guard one_at_a_time(purge_mutex_);
    LINKREC_ASSIGN_OR_RETURN(const auto due, store_->PurgesDue());
    for (const auto& [graph, revision] : due) {
      // The store can be a deletion ahead of what is visible. That one's own caller comes here
      // next.
      const Revision visible = std::min(revision, catalog()->revision);
      LINKREC_RETURN_IF_ERROR(keeper_.shelf().ForgetDeleted(graph));
      LINKREC_RETURN_IF_ERROR(store_->Purge(graph, visible));
    }
    return absl::OkStatus();
  };
  const absl::Status status = purge();
  if (status.ok()) return absl::OkStatus();
  return Error(
      Reason::kStorageFailed,
      "what was deleted is no longer served, but could not be erased from the disk yet: {}",
      MessageOf(status));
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
