#include "core/engine/eraser.h"

#include <algorithm>
#include <ctime>
#include <vector>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/ticker.h"

namespace linkrec {
namespace {

constexpr std::chrono::milliseconds kTickInterval(250);
// The work of a command is counted in the dismissals, impressions and hashes that it looks at.
constexpr size_t kMostWorkPerCommand = 100'000;
constexpr size_t kWorkPerNode = 10;
constexpr size_t kWorkPerViewer = kMostWorkPerCommand / Feedback::kMostViewersAtOnce;

// Returns the commands that remove all that has expired in the graph, each of them a short write.
std::vector<Command> CommandsToRemoveExpired(const std::string& name, const CatalogEntry& entry,
                                             bool at_least_one, Time now) {
  std::vector<Command> commands;
  size_t work = 0;
  const auto action_with_room_for = [&](size_t more) -> internal::RemoveExpired& {
    work += more;
    if (commands.empty() || work > kMostWorkPerCommand) {
      commands.emplace_back(Command::For(name)).message.set_time(now);
      work = more;
    }
    return *commands.back().message.mutable_remove_expired();
  };
  const PairRules& dismissed = entry.graph->rules(RuleKind::kDismissed);
  const Impressions& impressions = entry.feedback->impressions;
  const auto is_needed = [&](NodeId node) { return impressions.Involve(node); };
  for (NodeId node = 0; node < entry.graph->node_count(); ++node) {
    if (!entry.graph->HasExpired(node, now, is_needed) && !entry.feedback->HasExpired(node, now))
      continue;
    const History* history = impressions.Of(node);
    const size_t own = kWorkPerNode + dismissed.From(node).size() +
                       (history == nullptr ? 0 : history->impressions.size());
    // A deleted account leaves only so many histories with each command.
    size_t viewers = entry.graph->Name(node).empty() ? impressions.ShownTo(node).size() : 0;
    do {
      const size_t some = std::min(viewers, Feedback::kMostViewersAtOnce);
      action_with_room_for(own + some * kWorkPerViewer).add_nodes(node);
      viewers -= some;
    } while (viewers > 0);
  }
  const ErasedIds& erased = *entry.erased_ids;
  for (size_t bucket = 0; bucket < ErasedIds::kBuckets && erased.size() > 0; ++bucket) {
    if (erased.HasEnded(bucket, now))
      action_with_room_for(erased.Bucket(bucket).size()).add_erased_id_buckets(bucket);
  }
  if (at_least_one && commands.empty()) action_with_room_for(0);
  return commands;
}

}  // namespace

Eraser::Eraser(EngineParts state, Sequencer& sequencer, std::chrono::seconds within,
               std::string list_key)
    : state_(std::move(state)),
      sequencer_(sequencer),
      delay_(within / 2),
      list_key_(std::move(list_key)),
      thread_([this](const std::stop_token& stop) {
        const Progress until_stopped(
            [&](const std::string&, double) { return !stop.stop_requested(); });
        const auto tick = [&] {
          Tick(until_stopped);
          return absl::OkStatus();
        };
        while (Sleep(stop, kTickInterval)) Attempt("erasing", tick).IgnoreError();
      }) {}

absl::Status Eraser::EraseNow(std::optional<GraphKey> graph) {
  return EraseChosen([&](GraphKey key, const auto&) { return graph.value_or(key) == key; }, {});
}

absl::Status Eraser::EraseWhatIsDue(const Progress& progress) {
  const auto is_due = [&](GraphKey graph, const records::PendingErasure& pending) {
    const std::shared_ptr<const Catalog> catalog = state_.committer.Current();
    const bool is_deleted = std::ranges::none_of(
        catalog->graphs, [&](const auto& named) { return named.second.key == graph; });
    const Time now = std::time(nullptr);
    // After the clock has been set back, nobody knows how long it has been pending.
    return is_deleted || now >= pending.since + delay_.count() || now < pending.since;
  };
  return EraseChosen(is_due, progress);
}

void Eraser::Tick(const Progress& progress) {
  // The store's keeper reports why writes fail, and ends that if it can.
  if (!pace_.IsTimeToTry() || !state_.committer.failure().ok()) return;
  absl::Status status = EraseWhatIsDue(progress);
  if (RetryPace::Clock::now() >= next_round_ && sequencer_.TakesAllChanges()) {
    const absl::Status round = Attempt("removing what has expired", [&] {
      LINKREC_RETURN_IF_ERROR(RemoveExpired(progress));
      // A rebuilt store has no erasures pending, and nor has a model that came in the middle of
      // one.
      return state_.shelf.EraseFromServed(progress);
    });
    if (round.ok()) next_round_ = RetryPace::Clock::now() + delay_;
    status.Update(round);
  }
  pace_.NoteTry(status.ok());
  if (!pace_.IsNews(status) || !progress.Report(0).ok()) return;
  state_.log(status.ok() ? Severity::kInfo : Severity::kError,
             status.ok() ? "erasing works again" : std::string(status.message()));
}

absl::Status Eraser::EraseChosen(Selector chosen, const Progress& progress) {
  const absl::Status status = Attempt("erasing it", [&] {
    const MutexLock one_at_a_time(mutex_);
    PendingErasures erasures = state_.store.pending_erasures();
    std::erase_if(erasures, [&](const auto& item) { return !chosen(item.first, item.second); });
    if (erasures.empty()) return absl::OkStatus();
    // The store can be a deletion ahead of the graphs against which the models are cleaned.
    state_.committer.AwaitCommit();
    absl::Status all;
    for (const auto& [graph, pending] : erasures) {
      all.Update(EraseFromFiles(graph, pending));
      // Memory is cleaned again in each round, so a failure here loses nothing.
      Attempt("cleaning the served models", [&, key = graph] {
        return state_.shelf.EraseFromServed(key, progress);
      }).IgnoreError();
    }
    return all;
  });
  if (status.ok()) return absl::OkStatus();
  return Error(Reason::kStorageFailed,
               "what was deleted is no longer served, but is not erased from the disk yet, which "
               "the server keeps trying: {}",
               MessageOf(status));
}

absl::Status Eraser::EraseFromFiles(GraphKey graph, const records::PendingErasure& pending) {
  const Time started = std::time(nullptr);
  absl::Status cleaned =
      Attempt("cleaning the models", [&] { return state_.shelf.EraseFromStored(graph); });
  if (!cleaned.ok()) {
    // The ids are in the graph's own files, and need not wait for the models.
    if (half_erased_[graph] < pending.revision && state_.store.RewriteFiles(graph).ok())
      half_erased_[graph] = pending.revision;
    return cleaned;
  }
  half_erased_.erase(graph);
  LINKREC_RETURN_IF_ERROR(state_.store.RewriteFiles(graph));
  return state_.store.FinishErasure(graph, pending, started);
}

absl::Status Eraser::RemoveExpired(const Progress& progress) {
  const std::shared_ptr<const Catalog> catalog = state_.committer.Current();
  const Time now = std::time(nullptr);
  // Receipts belong to no graph, and a command for any graph removes them.
  bool has_old_receipts = !ExpiredSlots(catalog->receipts, now).empty();
  for (const auto& [name, entry] : catalog->graphs) {
    const bool needs_key = entry.feedback->list_key.empty() && sequencer_.replica_status();
    const bool at_least_one = std::exchange(has_old_receipts, false) || needs_key;
    for (Command& command : CommandsToRemoveExpired(name, entry, at_least_one, now)) {
      if (needs_key) command.message.set_list_key(list_key_);
      LINKREC_RETURN_IF_ERROR(progress.Report(0));
      const absl::Status written = sequencer_.Write(std::move(command)).status();
      if (!HasReason(written, Reason::kGraphNotFound)) LINKREC_RETURN_IF_ERROR(written);
    }
  }
  return absl::OkStatus();
}

}  // namespace linkrec
