#include "core/replication/replica.h"

#include "absl/strings/escaping.h"
#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/ticker.h"
#include "core/engine/sha256.h"
#include "core/replication/follower.h"

namespace linkrec {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kTurnInterval(250);
constexpr int kModelAttempts = 60;
constexpr double kWriteLagSeconds = 1;
constexpr double kSnapshotLagSeconds = 5;
// A snapshot that does not fit takes the room of writes while it is tried.
constexpr std::chrono::minutes kNoRoomInterval(5);

class Replica final : public Sequencer {
 public:
  Replica(std::shared_ptr<Log> log, const Replicated& state, uint64_t snapshot_entries)
      : log_(std::move(log)),
        state_(state),
        snapshots_(*log_, state),
        standing_(state.committer),
        training_lease_(*log_, "training-lease"),
        follower_(*log_, snapshots_, standing_, state),
        snapshotter_(Every(milliseconds(1000), [=, this] { TendLog(snapshot_entries); })) {}

  absl::StatusOr<WriteResult> Write(Command command) override {
    if (!command.retry_key.empty()) LINKREC_RETURN_IF_ERROR(LearnOfRecentWrites());
    std::string id = command.retry_key.empty()
                         ? RandomName()
                         : absl::BytesToHexString(Sha256::Of(command.retry_key).substr(0, 16));
    LINKREC_ASSIGN_OR_RETURN(const EntryOutcome outcome,
                             Submit({std::move(id), std::move(command)}));
    return outcome.write;
  }

  absl::StatusOr<v1::ModelInfo> AddModel(GraphKey graph, LiveModel model,
                                         const Progress& progress) override {
    // What was deleted meanwhile is taken out by each replica.
    model.set_version(state_.shelf.NextVersion(graph));
    const Change change{RandomName(),
                        NewModel{graph, model.info().SerializeAsString(), model.Encode()}};
    // A model is worth waiting out the election of a leader.
    absl::StatusOr<EntryOutcome> outcome = Submit(change);
    for (int attempt = 1; absl::IsUnavailable(outcome.status()) && attempt < kModelAttempts;
         ++attempt) {
      LINKREC_RETURN_IF_ERROR(progress.Report(0));
      std::this_thread::sleep_for(kTurnInterval);
      outcome = Submit(change);
    }
    LINKREC_RETURN_IF_ERROR(outcome.status());
    model.set_version(outcome->model_version);
    return model.info();
  }

  absl::Status UseModel(GraphKey graph, uint64_t version) override {
    LINKREC_RETURN_IF_ERROR(CheckReadable(graph, version));
    return Submit({RandomName(), ModelChoice{graph, version}}).status();
  }

  absl::Status TakeTurnToTrain(const Progress& progress,
                               absl::FunctionRef<absl::Status(const Progress&)> train) override {
    bool started = false;
    const auto when_up_to_date = [&](const Progress& held) -> absl::Status {
      LINKREC_ASSIGN_OR_RETURN(const Log::Extent extent, log_->GetExtent());
      LINKREC_RETURN_IF_ERROR(standing_.AwaitPosition(extent.last));
      started = true;
      return train(held);
    };
    while (true) {
      std::optional<absl::Status> result = standing_.status().fault;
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

  bool CanAddModels() const override {
    const ReplicaStatus status = standing_.status();
    return status.ready && status.fault.ok();
  }

  absl::StatusOr<Contents> Checkpoint(uint64_t checkpoint) override {
    if (checkpoint == 0) {
      LINKREC_ASSIGN_OR_RETURN(checkpoint, Append({RandomName(), MakeCheckpoint{}}));
    }
    return standing_.AwaitCheckpoint(checkpoint);
  }

  absl::Status AwaitRevision(Revision revision) override {
    return standing_.AwaitRevision(revision);
  }

  std::optional<ReplicaStatus> replica_status() const override { return standing_.status(); }

 private:
  // A replica that stood still finds calls that their callers have long since repeated elsewhere.
  // If their entries are trimmed, a NATS server that has restarted takes them for new.
  absl::Status LearnOfRecentWrites() {
    const uint64_t leaps = standing_.leaps();
    const ReplicaStatus status = standing_.status();
    LINKREC_RETURN_IF_ERROR(status.fault);
    if (!status.ready) return Error(Reason::kCatchingUp, "this replica has fallen behind its log");
    if (status.lag_seconds < kWriteLagSeconds) return absl::OkStatus();
    const absl::StatusOr<Log::Extent> extent = log_->GetExtent();
    if (!extent.ok()) return MakeError(Reason::kLogUnavailable, MessageOf(extent.status()));
    return standing_.AwaitEachEntry(extent->last, leaps);
  }

  absl::StatusOr<uint64_t> Append(Change change) {
    LINKREC_RETURN_IF_ERROR(standing_.status().fault);
    // NATS would find the duplicate too, but can forget an entry that is trimmed.
    if (const auto position = standing_.RecentPositionOf(change.id)) return *position;
    LINKREC_ASSIGN_OR_RETURN(const size_t most_bytes, log_->MostEntryBytes());
    std::string bytes = change.Encode();
    if (bytes.size() > most_bytes) {
      const std::string object = "entry-" + RandomName();
      change.what = Elsewhere{object};
      LINKREC_RETURN_IF_ERROR(log_->PutObject(object, bytes));
      bytes = change.Encode();
    }
    return log_->Append(state_.committer.Current()->log.identity, change.id, bytes);
  }

  absl::StatusOr<EntryOutcome> Submit(Change change) {
    const std::string id = change.id;
    LINKREC_ASSIGN_OR_RETURN(const uint64_t position, Append(std::move(change)));
    return standing_.AwaitOutcome(position, id);
  }

  // An entry that no replica can apply would stop them all.
  absl::Status CheckReadable(GraphKey graph, uint64_t version) const {
    const auto shelved = state_.shelf.Get(graph);
    const auto info = std::ranges::find(shelved->index.models(), version, &v1::ModelInfo::version);
    if (info == shelved->index.models().end()) return absl::OkStatus();
    const absl::StatusOr<std::string> body = state_.store.ReadModel(graph, version);
    const absl::Status read = body.ok() ? LiveModel::Decode(*info, *body).status() : body.status();
    if (read.ok()) return absl::OkStatus();
    return Error(Reason::kStorageFailed,
                 "this replica cannot read model {} ({}); ask another, or train again", version,
                 MessageOf(read));
  }

  void TendLog(uint64_t snapshot_entries) {
    // Also after a fault, which what is swept away may have caused. It is tried again each second.
    log_->SweepObjects().IgnoreError();
    const ReplicaStatus status = standing_.status();
    if (!status.fault.ok() || status.lag_seconds > kSnapshotLagSeconds) return;
    if (Standing::Clock::now() < next_snapshot_) return;
    const absl::Status made = Attempt("it", [&] {
      return snapshots_.MakeIfDue(snapshot_entries, [&] {
        return Submit({RandomName(), Nothing{}}).status();
      });
    });
    if (absl::IsResourceExhausted(made)) next_snapshot_ = Standing::Clock::now() + kNoRoomInterval;
    // What goes with the log may have been deleted.
    if (absl::IsNotFound(made) && log_->GetExtent().ok()) log_->Create().IgnoreError();
    if (std::exchange(snapshot_fault_, made) == made || made.ok()) return;
    state_.log(Severity::kError, fmt::format("a snapshot is put off: {}", MessageOf(made)));
  }

  const std::shared_ptr<Log> log_;
  const Replicated state_;
  Snapshots snapshots_;
  Standing standing_;
  Lease training_lease_;
  Follower follower_;
  // These two are the snapshotter's own.
  absl::Status snapshot_fault_;
  Standing::Clock::time_point next_snapshot_;
  std::jthread snapshotter_;
};

}  // namespace

std::unique_ptr<Sequencer> MakeReplica(std::shared_ptr<Log> log, const Replicated& state,
                                       uint64_t snapshot_entries) {
  return std::make_unique<Replica>(std::move(log), state, snapshot_entries);
}

}  // namespace linkrec
