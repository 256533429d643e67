#include "server/handlers/sync_handlers.h"

#include "core/base/text.h"
#include "core/engine/journal_entries.h"
#include "server/handlers/sync_messages.h"
#include "server/handlers/validation.h"
#include "spdlog/spdlog.h"

namespace linkrec {
namespace {

using Settings = v1::MakeEqualRequest::Settings;

// The clock that gave a snapshot's time may be a little ahead of the server's.
constexpr Time kMostClockLead = 5;

// Returns the graph to compare with, which is an empty one with the key 0 if it is yet to be made.
absl::StatusOr<CatalogEntry> EntryFor(const Catalog& catalog, const std::string& graph,
                                      const Settings& settings) {
  const v1::Scope& scope = settings.scope();
  if (scope.links()) LINKREC_RETURN_IF_ERROR(CheckDirection(catalog, graph, settings.undirected()));
  if (const auto found = catalog.graphs.find(graph); found != catalog.graphs.end())
    return found->second;
  if (!scope.links() && scope.attributes().empty() && !scope.accounts() && !settings.has_step())
    return GraphNotFound(graph);
  return CatalogEntry{.graph = std::make_shared<const Graph>(settings.undirected())};
}

// Returns the revision after which all writes are to be kept, for a call that begins now.
absl::StatusOr<Revision> RevisionOfSnapshot(Engine& engine, const std::string& graph,
                                            const Settings& settings) {
  if (settings.snapshot_time() > Now() + kMostClockLead) {
    return Error(Reason::kInvalidField, "snapshot: its time is {} seconds in the future",
                 settings.snapshot_time() - Now());
  }
  // A replica may not have come that far yet.
  LINKREC_RETURN_IF_ERROR(engine.sequencer().AwaitRevision(settings.snapshot_revision()));
  const std::shared_ptr<const Catalog> catalog = engine.catalog();
  if (settings.snapshot_revision() > catalog->revision) {
    return Error(Reason::kRevisionNotReached,
                 "snapshot: its revision is {}, but the store is at {}",
                 settings.snapshot_revision(), catalog->revision);
  }
  LINKREC_ASSIGN_OR_RETURN(const CatalogEntry entry, EntryFor(*catalog, graph, settings));
  Journal journal = *entry.journal;
  if (entry.key != 0 && !journal.is_kept()) {
    journal.Forget({catalog->revision, Now()});
    // This write starts the journal, so that a snapshot which is taken from now on will do.
    if (!settings.dry_run())
      LINKREC_RETURN_IF_ERROR(engine.Write(JointCommand(graph).Finish()).status());
  }
  Revision revision =
      settings.has_snapshot_revision() ? settings.snapshot_revision() : catalog->revision;
  if (settings.has_snapshot_time()) {
    LINKREC_ASSIGN_OR_RETURN(revision, journal.RevisionBefore(settings.snapshot_time()));
  }
  // Failing now spares the upload.
  LINKREC_RETURN_IF_ERROR(journal.TopicsAfter(revision).status());
  return std::min(revision, catalog->revision);
}

absl::Status CheckRemovals(const v1::MakeEqualResponse::Summary& summary) {
  for (const v1::PartDifference& part : summary.parts()) {
    if (!part.needs_force()) continue;
    return Error(Reason::kTooManyRemovals,
                 "force: this would remove {} of the graph's {} {}, which is more than a tenth",
                 part.removed(), part.had(), Printable(part.part()));
  }
  return absl::OkStatus();
}

// One call of MakeEqual.
class Equaliser {
 public:
  explicit Equaliser(Engine& engine) : engine_(engine) {}

  absl::Status Take(const v1::MakeEqualRequest& message) {
    if (message.has_settings() == command_.has_value())
      return Error(Reason::kInvalidField, "settings: the first message has them, and no other");
    if (message.has_settings()) {
      settings_ = message.settings();
      LINKREC_ASSIGN_OR_RETURN(graph_, GraphName(settings_.graph()));
      LINKREC_RETURN_IF_ERROR(wanted_.Start(settings_));
      JointCommand& command = command_.emplace(graph_);
      if (settings_.has_step()) LINKREC_RETURN_IF_ERROR(SetStep(settings_.step(), command));
      LINKREC_ASSIGN_OR_RETURN(snapshot_, RevisionOfSnapshot(engine_, graph_, settings_));
    }
    return wanted_.Add(message);
  }

  // To be called after the last message.
  absl::Status Finish(Send<v1::MakeEqualResponse> send) {
    JointCommand& command = command_.value();
    internal::EditTogether::Difference& basis = *command.action().mutable_difference();
    LINKREC_ASSIGN_OR_RETURN(Difference difference, CompareWithLatest(basis));
    v1::MakeEqualResponse last;
    v1::MakeEqualResponse::Summary& summary = *last.mutable_summary();
    summary = SummaryOf(difference, settings_);
    summary.set_self_links(wanted_.self_links());
    if (settings_.dry_run()) {
      summary.set_revision(basis.revision());
      return SendChanges(difference, send) && send(last) ? absl::OkStatus()
                                                         : absl::CancelledError();
    }
    LINKREC_RETURN_IF_ERROR(CheckRemovals(summary));
    command.Add(std::move(difference));
    LINKREC_ASSIGN_OR_RETURN(const WriteResult result, engine_.Write(std::move(command).Finish()));
    if (const EditCounts& counts = result.counts; counts.added + counts.removed > 0)
      spdlog::info("made graph {} equal, with {} edits", graph_, counts.added + counts.removed);
    summary.set_revision(result.revision);
    summary.set_created_graph(engine_.WasCreatedAt(graph_, result.revision));
    summary.set_skipped(result.counts.skipped);
    return send(last) ? absl::OkStatus() : absl::CancelledError();
  }

 private:
  // The writer is not held up meanwhile. `basis` lets it keep the writes that come in between.
  absl::StatusOr<Difference> CompareWithLatest(internal::EditTogether::Difference& basis) {
    const std::shared_ptr<const Catalog> catalog = engine_.catalog();
    LINKREC_ASSIGN_OR_RETURN(const CatalogEntry entry, EntryFor(*catalog, graph_, settings_));
    basis.set_revision(catalog->revision);
    basis.set_graph_key(entry.key);
    basis.set_undirected(entry.graph->undirected());
    LINKREC_ASSIGN_OR_RETURN(const RecentWrites recent, WritesAfter(entry, snapshot_));
    return Compare(entry, wanted_.Take(), recent, Now());
  }

  Engine& engine_;
  Settings settings_;
  std::string graph_;
  Revision snapshot_ = 0;
  WantedBuffer wanted_;
  std::optional<JointCommand> command_;
};

}  // namespace

absl::Status SyncHandlers::MakeEqual(Receive<v1::MakeEqualRequest> receive,
                                     Send<v1::MakeEqualResponse> send) {
  Equaliser equaliser(engine_);
  LINKREC_RETURN_IF_ERROR(
      ReceiveUntilCommit(receive, [&](const auto& message) { return equaliser.Take(message); }));
  return equaliser.Finish(send);
}

absl::Status SyncHandlers::WriteChanges(Receive<v1::WriteChangesRequest> receive,
                                        v1::WriteChangesResponse& response) {
  std::optional<JointCommand> command;
  ItemBudget budget(kMaxChanges);
  size_t index = 0;
  const auto take = [&](const v1::WriteChangesRequest& message) -> absl::Status {
    if (!command) {
      LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(message.graph()));
      command.emplace(graph);
    }
    LINKREC_RETURN_IF_ERROR(CheckCount("changes", message.changes_size(), kMaxBatchSize));
    LINKREC_RETURN_IF_ERROR(budget.Spend(message.changes_size(), message.ByteSizeLong()));
    const Time now = Now();
    for (const v1::Change& change : message.changes())
      LINKREC_RETURN_IF_ERROR(InElement("changes", index++, AddChange(change, now, *command)));
    return message.commit() && message.has_step() ? SetStep(message.step(), *command)
                                                  : absl::OkStatus();
  };
  LINKREC_RETURN_IF_ERROR(ReceiveUntilCommit(receive, take));
  LINKREC_ASSIGN_OR_RETURN(const WriteResult result,
                           engine_.Write(std::move(command).value().Finish()));
  response.set_revision(result.revision);
  response.set_skipped(result.counts.skipped);
  return absl::OkStatus();
}

absl::Status SyncHandlers::ListSources(const v1::ListSourcesRequest& request,
                                       v1::ListSourcesResponse& response) const {
  LINKREC_ASSIGN_OR_RETURN(const std::string graph, GraphName(request.graph()));
  LINKREC_RETURN_IF_ERROR(PinFor(engine_, request).status());
  const std::shared_ptr<const Catalog> catalog = engine_.catalog();
  const auto found = catalog->graphs.find(graph);
  if (found == catalog->graphs.end()) return GraphNotFound(graph);
  for (const auto& [name, mark] : *found->second.sources) {
    v1::Source& source = *response.add_sources();
    source.set_name(name);
    source.set_position(mark.position);
    source.set_time(mark.time);
    source.set_interval_seconds(mark.interval_seconds);
  }
  response.set_revision(catalog->revision);
  return absl::OkStatus();
}

}  // namespace linkrec
