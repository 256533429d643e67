#include "core/engine/engine.h"

#include <ctime>

#include "absl/strings/escaping.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/engine/sha256.h"
#include "core/engine/standalone.h"

namespace linkrec {
namespace {

// A model is served until its graph has shrunk by this factor.
constexpr uint64_t kMostShrinking = 10;

// A model says nothing about a graph that has lost nearly all that it was trained on.
bool IsOutlived(const LiveModel& model, const Graph& graph) {
  return kMostShrinking * graph.link_count() < model.info().graph_links() ||
         kMostShrinking * model.surviving_nodes() < model.learned().node_count;
}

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
      fresh_list_key_(absl::HexStringToBytes(RandomName())),
      store_(std::move(store)),
      committer_(*store_, std::move(loaded), [this](const Catalog& next) { shelf_.Prepare(next); }),
      shelf_(*store_, committer_),
      store_keeper_(state(), options.verify_interval),
      sequencer_(options.make_sequencer ? options.make_sequencer(state())
                                        : std::make_unique<Standalone>(state())),
      eraser_(state(), *sequencer_, std::chrono::seconds(options.erase_within_seconds),
              fresh_list_key_),
      keeper_(committer_, shelf_, *sequencer_, options.models),
      discount_keeper_(state(), *sequencer_, options.models.auto_train) {}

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

absl::StatusOr<WriteResult> Engine::Write(Command command, std::string_view retry_key) {
  internal::Command& message = command.message;
  if (message.time() == 0) message.set_time(std::time(nullptr));
  if (!retry_key.empty())
    message.set_request_key(Sha256::Of(retry_key).substr(0, sizeof(RequestKey)));
  message.set_starts_journal(true);
  const std::string graph = message.graph();
  if (const absl::StatusOr<View> view = PinGraph(*catalog(), graph);
      message.list_key().empty() && (!view.ok() || view->feedback->list_key.empty()))
    message.set_list_key(fresh_list_key_);
  const bool deletes_graph = message.has_delete_graph();
  const bool imports =
      message.edit_links().has_undirected() || message.edit_together().has_difference();

  LINKREC_ASSIGN_OR_RETURN(const WriteResult result, sequencer_->Write(std::move(command)));
  // Training starts at once, so that the importer finds the job.
  if (imports) keeper_.TrainWhereDue();
  if (deletes_graph) {
    // After a retry, the name may belong to a new graph.
    if (!catalog()->graphs.contains(graph))
      keeper_.jobs().CancelIf([&](const v1::Job& job) { return job.graph() == graph; });
    LINKREC_RETURN_IF_ERROR(eraser_.EraseWhatIsDue());
  }
  return result;
}

absl::Status Engine::EraseNow(std::string_view graph) {
  const absl::StatusOr<View> view = PinGraph(*catalog(), graph);
  // The erasure of a graph that has been deleted is due at once.
  return view.ok() ? eraser_.EraseNow(view->key) : eraser_.EraseWhatIsDue();
}

absl::StatusOr<BackupInfo> Engine::BackUp(const Backups& backups, uint32_t kept,
                                          const Progress& progress) {
  // A store that cannot be written to needs its backup all the more.
  if (const absl::Status erased = eraser_.EraseNow(); !erased.ok()) {
    options_.models.log(Severity::kError,
                        fmt::format("the backup may hold deleted nodes: {}", MessageOf(erased)));
  }
  return store_keeper_.BackUp(backups, kept, progress);
}

absl::StatusOr<View> Engine::Pin(std::string_view graph, Revision min_revision) const {
  const std::shared_ptr<const Catalog> current = catalog();
  if (min_revision > current->revision) {
    return Error(Reason::kRevisionNotReached, "min_revision: is {}, but the store is at {}",
                 min_revision, current->revision);
  }
  LINKREC_ASSIGN_OR_RETURN(View view, PinGraph(*current, graph));
  view.models = shelf_.ServedFor(view.key, view.public_graph);
  // In the moment since the graph was pinned, ORFP may have gone on to a later one, in which
  // a number means another node.
  const std::shared_ptr<const LiveModel>& orfp = view.models.for_orfp;
  if (orfp != nullptr && orfp->reuse_count() > view.graph->names().reuse_count() &&
      catalog() != current)
    return Pin(graph, min_revision);
  for (auto* model : {&view.models.for_auto, &view.models.for_orfp}) {
    if (*model != nullptr && IsOutlived(**model, *view.public_graph)) *model = nullptr;
  }
  return view;
}

absl::StatusOr<View> Engine::WithModel(View view, uint64_t version) const {
  LINKREC_ASSIGN_OR_RETURN(const auto model, shelf_.Named(view.key, version, view.public_graph));
  if (IsOutlived(*model, *view.public_graph)) {
    return Error(Reason::kModelNotFound,
                 "version: the graph has lost nearly all that model {} was trained on", version);
  }
  view.models = {model->learned().orfp != nullptr ? model : nullptr,
                 model->info().has_ranker() ? model : nullptr};
  return view;
}

}  // namespace linkrec
