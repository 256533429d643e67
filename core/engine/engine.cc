#include "core/engine/engine.h"

#include "core/base/error.h"
#include "core/engine/draft.h"
#include "core/engine/standalone.h"

namespace linkrec {
namespace {

// A model is served until its graph has shrunk by this factor.
constexpr uint64_t kMostShrinking = 10;

}  // namespace

absl::StatusOr<std::unique_ptr<Engine>> Engine::Open(const EngineOptions& options) {
  LINKREC_ASSIGN_OR_RETURN(auto store, Store::Open(options.data, options.env));
  Catalog loaded = store->TakeOpenedCatalog();
  if (!loaded.log.identity.empty() && !options.make_sequencer) {
    return absl::FailedPreconditionError(
        "the store is a replica's; give --log, or run `linkrecd leave-log` to make it a single "
        "server's");
  }
  return std::unique_ptr<Engine>(new Engine(std::move(store), std::move(loaded), options));
}

Engine::Engine(std::unique_ptr<Store> store, Catalog loaded, const EngineOptions& options)
    : options_(options),
      store_(std::move(store)),
      committer_(*store_, std::move(loaded)),
      shelf_(*store_, committer_),
      store_keeper_(state(), options.verify_interval),
      sequencer_(options.make_sequencer ? options.make_sequencer(state())
                                        : std::make_unique<Standalone>(state())),
      keeper_(committer_, shelf_, *sequencer_, options.models) {}

absl::Status Engine::LeaveLog(const std::filesystem::path& data) {
  LINKREC_RETURN_IF_ERROR(Store::OpenToRead(data).status());
  LINKREC_ASSIGN_OR_RETURN(const auto store, Store::Open(data));
  return Committer(*store, store->TakeOpenedCatalog()).Commit({}, LogMark()).status();
}

absl::Status Engine::WriteFailure() const {
  absl::Status failure = committer_.failure();
  if (const auto replica = replica_status()) failure.Update(replica->fault);
  return failure;
}

absl::StatusOr<WriteResult> Engine::Write(Command command) {
  const std::string graph = command.graph;
  const bool deletes_graph = std::holds_alternative<DeleteGraph>(command.action);
  const bool deletes_nodes = std::holds_alternative<DeleteNodes>(command.action);
  const auto* edit = std::get_if<EditLinks>(&command.action);
  const bool imports = edit != nullptr && edit->undirected.has_value();

  LINKREC_ASSIGN_OR_RETURN(const WriteResult result, sequencer_->Write(std::move(command)));
  if (imports) keeper_.TrainWhereDue();  // at once, so that the importer finds the job
  if (deletes_graph)
    keeper_.jobs().CancelIf([&](const v1::Job& job) { return job.graph() == graph; });
  if (deletes_graph || deletes_nodes) LINKREC_RETURN_IF_ERROR(store_keeper_.PurgeDeleted());
  return result;
}

absl::StatusOr<View> Engine::Pin(std::string_view graph, Revision min_revision) const {
  const std::shared_ptr<const Catalog> current = catalog();
  if (min_revision > current->revision) {
    return Error(Reason::kRevisionNotReached, "min_revision: is {}, but the store is at {}",
                 min_revision, current->revision);
  }
  LINKREC_ASSIGN_OR_RETURN(View view, PinGraph(*current, graph));
  view.models = shelf_.Get(view.key)->served;
  // A model says nothing about a graph that has lost nearly all that it was trained on.
  for (auto* model : {&view.models.for_auto, &view.models.for_orfp}) {
    if (*model != nullptr &&
        kMostShrinking * view.public_graph->link_count() < (*model)->info().graph_links())
      *model = nullptr;
  }
  return view;
}

}  // namespace linkrec
