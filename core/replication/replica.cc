#include "core/replication/replica.h"

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/ticker.h"
#include "core/models/model_codec.h"
#include "core/models/model_records.h"
#include "core/replication/log_applier.h"

namespace linkrec {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kTurnInterval(250);
constexpr int kModelAttempts = 60;
constexpr double kWriteLagSeconds = 1;
constexpr double kSnapshotLagSeconds = 5;
// A snapshot that does not fit takes the room of writes while it is tried.
constexpr std::chrono::minutes kNoRoomInterval(5);

// The log's format is raised once no replica of an earlier version has been seen for this long. One
// that only restarts, or reconnects, is back sooner.
constexpr std::chrono::seconds kOlderReplicaPatience(10);
constexpr std::chrono::minutes kUpgradeNoticeInterval(10);

absl::Status UpgradeUnfinished() {
  return Error(Reason::kLogUnavailable,
               "replicas of an earlier version share the log, and could not read this change; it "
               "works a few seconds after the last of them has been upgraded");
}

class Replica final : public Sequencer {
 public:
  Replica(std::shared_ptr<Log> log, const EngineParts& state, uint64_t snapshot_entries)
      : log_(std::move(log)),
        state_(state),
        snapshots_(*log_, state),
        progress_(state.committer),
        training_lease_(*log_, "training-lease"),
        applier_(*log_, snapshots_, progress_, state),
        log_keeper_(Every(milliseconds(1000), [=, this] { TendLog(snapshot_entries); })) {}

  absl::StatusOr<WriteResult> Write(Command command) override {
    const bool has_key = !command.message.request_key().empty();
    const RequestKey key = RequestKeyOf(command.message);
    const Time time = command.message.time();
    if (has_key) LINKREC_RETURN_IF_ERROR(LearnOfRecentWrites());
    const absl::StatusOr<EntryOutcome> outcome = Submit(LogEntry::Of(std::move(command)));
    if (outcome.ok()) return outcome->write;
    // A restart forgets the outcomes of the entries, but not the receipts.
    if (has_key && HasReason(outcome.status(), Reason::kCatchingUp)) {
      if (const auto first = state_.committer.FindReceipt(key, time)) return *first;
    }
    return outcome.status();
  }

  absl::StatusOr<v1::ModelInfo> AddModel(GraphKey graph, LiveModel model,
                                         const Progress& progress) override {
    // Each replica takes out the nodes that were deleted during the training.
    model.set_version(state_.shelf.NextVersion(graph));
    LogEntry entry = LogEntry::New();
    entry.message.mutable_new_model()->set_graph(graph);
    *entry.message.mutable_new_model()->mutable_record() = RecordOf(model.info());
    entry.model_body = EncodeModel(model.learned());
    // A model is worth waiting out the election of a leader.
    absl::StatusOr<EntryOutcome> outcome = Submit(entry);
    for (int attempt = 1; absl::IsUnavailable(outcome.status()) && attempt < kModelAttempts;
         ++attempt) {
      LINKREC_RETURN_IF_ERROR(progress.Report(0));
      std::this_thread::sleep_for(kTurnInterval);
      outcome = Submit(entry);
    }
    LINKREC_RETURN_IF_ERROR(outcome.status());
    model.set_version(outcome->model_version);
    return model.info();
  }

  absl::Status UseModel(GraphKey graph, uint64_t version) override {
    LINKREC_RETURN_IF_ERROR(CheckReadable(graph, version));
    LogEntry entry = LogEntry::New();
    entry.message.mutable_model_choice()->set_graph(graph);
    entry.message.mutable_model_choice()->set_version(version);
    return Submit(std::move(entry)).status();
  }

  absl::Status TakeTurnToTrain(const Progress& progress,
                               absl::FunctionRef<absl::Status(const Progress&)> train) override {
    bool started = false;
    const auto when_up_to_date = [&](const Progress& held) -> absl::Status {
      LINKREC_ASSIGN_OR_RETURN(const Log::Extent extent, log_->GetExtent());
      LINKREC_RETURN_IF_ERROR(progress_.AwaitPosition(extent.last));
      started = true;
      return train(held);
    };
    while (true) {
      std::optional<absl::Status> result = progress_.status().fault;
      if (log_format() < kLogFormat) result->Update(UpgradeUnfinished());
      if (result->ok()) {
        result = training_lease_.TryToHold(progress, when_up_to_date);
        // Asking a full NATS again and again would only keep it from electing leaders.
        if (result && (started || !(absl::IsUnavailable(*result) || absl::IsNotFound(*result))))
          return *result;
      }
      const std::string stage = result ? fmt::format("waiting for the log: {}", MessageOf(*result))
                                       : "waiting for another replica's training";
      LINKREC_RETURN_IF_ERROR(progress.Part(0, 0, stage).Report(0));
      std::this_thread::sleep_for(kTurnInterval);
    }
  }

  bool TakesAllChanges() const override {
    const ReplicaStatus status = progress_.status();
    return status.ready && status.fault.ok() && log_format() == kLogFormat;
  }

  absl::StatusOr<Contents> Checkpoint(uint64_t checkpoint) override {
    if (checkpoint == 0) {
      LogEntry entry = LogEntry::New();
      entry.message.mutable_checkpoint();
      LINKREC_ASSIGN_OR_RETURN(checkpoint, Append(std::move(entry), log_format()));
    }
    return progress_.AwaitCheckpoint(checkpoint);
  }

  absl::Status AwaitRevision(Revision revision) override {
    return progress_.AwaitRevision(revision);
  }

  std::optional<ReplicaStatus> replica_status() const override { return progress_.status(); }

 private:
  // Entries are written in this format, which all replicas that share the log can read.
  uint64_t log_format() const { return state_.committer.Current()->log.format; }

  // A replica that was paused may hold calls that their callers have long since repeated elsewhere.
  // If those entries are trimmed, a NATS server that has restarted takes the calls for new. So such
  // a replica catches up before it sends one.
  absl::Status LearnOfRecentWrites() {
    const uint64_t skips = progress_.skips();
    const ReplicaStatus status = progress_.status();
    LINKREC_RETURN_IF_ERROR(status.fault);
    if (!status.ready) return Error(Reason::kCatchingUp, "this replica has fallen behind its log");
    if (status.lag_seconds < kWriteLagSeconds) return absl::OkStatus();
    const absl::StatusOr<Log::Extent> extent = log_->GetExtent();
    if (!extent.ok()) return MakeError(Reason::kLogUnavailable, MessageOf(extent.status()));
    return progress_.AwaitEachEntry(extent->last, skips);
  }

  absl::StatusOr<uint64_t> Append(LogEntry entry, uint64_t format) {
    LINKREC_RETURN_IF_ERROR(progress_.status().fault);
    const std::string& id = entry.message.id();
    // NATS would find the duplicate too, but can forget an entry that is trimmed.
    if (const auto position = progress_.RecentPositionOf(id)) return *position;
    LINKREC_ASSIGN_OR_RETURN(const size_t most_bytes, log_->MostEntryBytes());
    entry.format = format;
    std::optional<std::string> bytes = entry.Encode();
    if (!bytes) return UpgradeUnfinished();
    if (bytes->size() > most_bytes) {
      LogEntry reference{.format = format};
      reference.message.set_id(id);
      reference.message.set_object("entry-" + RandomName());
      LINKREC_RETURN_IF_ERROR(log_->PutObject(reference.message.object(), *bytes));
      bytes = reference.Encode();
    }
    return log_->Append(state_.committer.Current()->log.identity, id, *bytes);
  }

  // Appends the entry, and waits until this replica has applied it.
  absl::StatusOr<EntryOutcome> Submit(LogEntry entry, uint64_t least_format = 1) {
    const std::string id = entry.message.id();
    LINKREC_ASSIGN_OR_RETURN(const uint64_t position,
                             Append(std::move(entry), std::max(log_format(), least_format)));
    return progress_.AwaitOutcome(position, id);
  }

  absl::Status SubmitNoChange() {
    LogEntry entry = LogEntry::New();
    entry.message.mutable_no_change();
    return Submit(std::move(entry), kLogFormat).status();
  }

  // One entry of this version's format raises that of the log, on each replica as it applies it.
  void RaiseFormatIfAllCanRead() {
    const auto now = ReplicaProgress::Clock::now();
    if (const absl::StatusOr<bool> older = log_->HasOlderReaders(); older.value_or(true)) {
      no_older_replica_since_.reset();
      if (now < next_upgrade_notice_) return;
      next_upgrade_notice_ = now + kUpgradeNoticeInterval;
      state_.log(
          Severity::kError,
          fmt::format("the upgrade is unfinished, so this replica does not train, make "
                      "snapshots or protect erased ids: {}; see docs/replicas.md",
                      older.ok()
                          ? "a replica of an earlier version, or another program, reads the log"
                          : MessageOf(older.status())));
      return;
    }
    if (!no_older_replica_since_) no_older_replica_since_ = now;
    if (now - *no_older_replica_since_ < kOlderReplicaPatience || !SubmitNoChange().ok()) return;
    state_.log(Severity::kInfo,
               fmt::format("all replicas are upgraded, and the log now has format {}", kLogFormat));
  }

  // An entry that no replica can apply would stop them all.
  absl::Status CheckReadable(GraphKey graph, uint64_t version) const {
    const auto shelved = state_.shelf.Get(graph);
    const auto info = std::ranges::find(shelved->index.models(), version, &v1::ModelInfo::version);
    if (info == shelved->index.models().end()) return absl::OkStatus();
    const absl::Status read = ReadModel(state_.store, graph, version).status();
    if (read.ok()) return absl::OkStatus();
    return Error(Reason::kStorageFailed,
                 "this replica cannot read model {} ({}); ask another, or train again", version,
                 MessageOf(read));
  }

  void TendLog(uint64_t snapshot_entries) {
    // Failed uploads are swept away even after a fault, because they may be what caused it.
    log_->SweepObjects().IgnoreError();
    const ReplicaStatus status = progress_.status();
    if (!status.fault.ok() || status.lag_seconds > kSnapshotLagSeconds) {
      no_older_replica_since_.reset();
      return;
    }
    // Until the format is raised, the older replicas make the snapshots, so that they can read
    // them.
    if (log_format() < kLogFormat) return RaiseFormatIfAllCanRead();
    if (ReplicaProgress::Clock::now() < next_snapshot_) return;
    const absl::Status made = Attempt("it", [&] {
      return snapshots_.MakeIfDue(snapshot_entries, [&] { return SubmitNoChange(); });
    });
    if (absl::IsResourceExhausted(made))
      next_snapshot_ = ReplicaProgress::Clock::now() + kNoRoomInterval;
    // Someone may have deleted the log's buckets, which are then made again.
    if (absl::IsNotFound(made) && log_->GetExtent().ok()) log_->Create().IgnoreError();
    if (std::exchange(snapshot_fault_, made) == made || made.ok()) return;
    state_.log(Severity::kError, fmt::format("a snapshot is put off: {}", MessageOf(made)));
  }

  const std::shared_ptr<Log> log_;
  const EngineParts state_;
  Snapshots snapshots_;
  ReplicaProgress progress_;
  Lease training_lease_;
  LogApplier applier_;
  // Only the thread below uses these four.
  ReplicaProgress::Clock::time_point next_upgrade_notice_ =
      ReplicaProgress::Clock::now() + 6 * kOlderReplicaPatience;
  std::optional<ReplicaProgress::Clock::time_point> no_older_replica_since_;
  absl::Status snapshot_fault_;
  ReplicaProgress::Clock::time_point next_snapshot_;
  std::jthread log_keeper_;
};

}  // namespace

std::unique_ptr<Sequencer> MakeReplica(std::shared_ptr<Log> log, const EngineParts& state,
                                       uint64_t snapshot_entries) {
  return std::make_unique<Replica>(std::move(log), state, snapshot_entries);
}

}  // namespace linkrec
