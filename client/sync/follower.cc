#include "client/sync/follower.h"

#include <ctime>
#include <thread>

#include "client/sync/snapshot.h"

namespace linkrec::sync {
namespace {

using Clock = std::chrono::steady_clock;
using Settings = v1::MakeEqualRequest::Settings;
using std::chrono::milliseconds;

constexpr milliseconds kShortestPause(100);
constexpr milliseconds kLongestPause(5000);
// A comparison that has failed is not repeated sooner, as it reads all the tables.
constexpr int kPausePerComparisonTime = 2;
// Once a graph follows a database, the ordinary life of a small table must not stop it.
constexpr uint64_t kUsualRemovals = 1000;

// A hash that a later version computes differently only costs one comparison.
std::string HashOf(const std::string& text) {
  return fmt::format("{:x}", std::hash<std::string>()(text));
}

bool MayPass(const absl::Status& status) {
  return HasReason(status, Reason::kSnapshotTooOld) ||
         !(absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status) ||
           absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status) ||
           absl::IsUnimplemented(status));
}

// What a graph has stored, just before a snapshot is taken.
struct Stored {
  // Its position is empty if the graph does not follow the source.
  v1::Source source;
  uint64_t revision = 0;
};

absl::StatusOr<Stored> ReadStored(const Config& config, const Destination& destination) {
  v1::ListSourcesRequest request;
  request.set_graph(destination.graph);
  const auto response = destination.client.ListSources(request);
  Stored stored;
  stored.source.set_name(config.name);
  if (HasReason(response.status(), Reason::kGraphNotFound)) return stored;
  LINKREC_RETURN_IF_ERROR(response.status());
  stored.revision = response->revision();
  for (const v1::Source& source : response->sources()) {
    if (source.name() == config.name) stored.source = source;
  }
  return stored;
}

v1::SourceStep StepTo(const v1::Source& source, const Stored& from) {
  v1::SourceStep step;
  *step.mutable_source() = source;
  step.set_previous_position(from.source.position());
  return step;
}

class Follower {
 public:
  Follower(const Config& config, const Destination& destination, const Log& log)
      : config_(config), destination_(destination), log_(log), converter_(log) {}

  absl::Status Run() {
    while (true) {
      const Clock::time_point start = Clock::now();
      absl::Status status = RunOnce();
      if (status.ok()) {
        std::this_thread::sleep_until(start + std::chrono::seconds(config_.compare_every));
      } else if (IsNeedOfComparison(status)) {
        doubt_ = MessageOf(status);
      } else if (MayPass(status)) {
        Pause(status);
      } else {
        return status;
      }
    }
  }

 private:
  void Pause(const absl::Status& fault) {
    if (std::exchange(last_fault_, fault) != fault)
      log_(fmt::format("{}; trying again", MessageOf(fault)));
    std::this_thread::sleep_for(pause_ + kPausePerComparisonTime * std::exchange(wasted_, {}));
    pause_ = std::min(2 * pause_, kLongestPause);
    destination_.client.Health(kLongestPause).IgnoreError();
  }

  void NoteSuccess() {
    last_fault_ = absl::OkStatus();
    pause_ = kShortestPause;
  }

  // A replica may be behind, so a write that changes nothing proves what was read.
  absl::StatusOr<Stored> ProveStored() const {
    LINKREC_ASSIGN_OR_RETURN(Stored stored, ReadStored(config_, destination_));
    if (stored.revision == 0) return stored;
    LINKREC_ASSIGN_OR_RETURN(stored.revision,
                             destination_.Write({}, StepTo(stored.source, stored)));
    return stored;
  }

  absl::Status RunOnce() {
    LINKREC_ASSIGN_OR_RETURN(Postgres database, Postgres::Connect(config_.database));
    LINKREC_ASSIGN_OR_RETURN(const Inspection inspection,
                             Inspect(database, config_, config_.streams()));
    if (!std::exchange(has_warned_, true)) LINKREC_RETURN_IF_ERROR(WarnOfPinnedLog(database));
    if (config_.streams()) return RunStream(database, inspection);
    LINKREC_ASSIGN_OR_RETURN(const Stored stored, ProveStored());
    // The position only has to differ from the last.
    const Position position{HashOf(inspection.origin), "compared", stored.revision};
    return Compare(database, inspection, stored, position, std::time(nullptr)).status();
  }

  absl::Status WarnOfPinnedLog(Postgres& database) const {
    LINKREC_ASSIGN_OR_RETURN(const Rows rows, database.Query(R"(
        SELECT current_setting('max_slot_wal_keep_size') = '-1',
               EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = $1))",
                                                             {config_.name}));
    if (config_.streams() && rows.IsTrue(0, 0)) {
      log_(
          "PostgreSQL keeps all its log while the sync is down, which can fill its disk. To bound "
          "that: ALTER SYSTEM SET max_slot_wal_keep_size = '10GB'; SELECT pg_reload_conf();");
    } else if (!config_.streams() && rows.IsTrue(0, 1)) {
      log_(
          fmt::format("the slot {} is no longer read, and makes PostgreSQL keep its log; remove "
                      "it with `linkrec sync --drop`",
                      config_.name));
    }
    return absl::OkStatus();
  }

  // Returns why the stream cannot go on from the stored position, or nothing if it can.
  std::string GapOf(const Stored& stored, const Position& now,
                    const std::optional<Slot>& slot) const {
    const Position then = Position::Parse(stored.source.position());
    if (!doubt_.empty()) return doubt_;
    if (stored.source.position().empty()) return "the graph does not follow this database yet";
    if (then.origin != now.origin) return "the config or the database is another";
    if (!slot) return "the slot is gone";
    if (slot->is_lost) return "PostgreSQL has removed log that the slot needed";
    if (then.state != now.state) return "the tables or the server have changed";
    if (slot->confirmed > then.lsn) return "the graph is older than the slot";
    return then.lsn > now.lsn ? "the database is older than the graph" : "";
  }

  absl::Status RunStream(Postgres& database, const Inspection& inspection) {
    LINKREC_ASSIGN_OR_RETURN(const std::optional<Slot> slot, FindSlot(database, config_.name));
    LINKREC_ASSIGN_OR_RETURN(Stored stored, ProveStored());
    LINKREC_ASSIGN_OR_RETURN(Replication replication, Replication::Connect(config_));
    LINKREC_ASSIGN_OR_RETURN(const std::string server, replication.Identify());
    Position position{HashOf(inspection.origin), HashOf(inspection.state + server)};
    LINKREC_ASSIGN_OR_RETURN(position.lsn, EndOfLog(database));
    if (const std::string gap = GapOf(stored, position, slot); !gap.empty()) {
      log_(
          fmt::format("comparing all tables with the graph once the database's open transactions "
                      "have ended, as {}",
                      gap));
      if (slot) LINKREC_RETURN_IF_ERROR(replication.DropSlot());
      const int64_t time = std::time(nullptr);
      LINKREC_ASSIGN_OR_RETURN(const Replication::Start start, replication.CreateSlot());
      position.lsn = start.lsn;
      const auto moved = Compare(database, inspection, stored, position, time, start.snapshot);
      if (!moved.ok()) {
        // Nobody may come back to this slot, for which PostgreSQL would keep its log.
        replication.DropSlot().IgnoreError();
        return moved.status();
      }
      stored.source = *moved;
      doubt_.clear();
    }
    log_(fmt::format("following the database from {}",
                     LsnText(Position::Parse(stored.source.position()).lsn)));
    const Clock::time_point start = Clock::now();
    absl::Status status =
        Stream({config_, inspection, database, replication, destination_, converter_},
               stored.source)
            .Run();
    if (Clock::now() - start > kLongestPause / 10) NoteSuccess();
    return status;
  }

  // Makes the graph equal to a snapshot of that time, and returns the source as it is then stored.
  absl::StatusOr<v1::Source> Compare(Postgres& database, const Inspection& inspection,
                                     const Stored& stored, const Position& position, int64_t time,
                                     const std::string& exported = "") {
    v1::Source source = stored.source;
    source.set_position(position.Text());
    source.set_time(time);
    source.set_interval_seconds(config_.streams() ? kHeartbeat.count() : config_.compare_every);
    Settings settings;
    settings.set_graph(destination_.graph);
    if (stored.revision > 0) settings.set_snapshot_revision(stored.revision);
    if (Position::Parse(stored.source.position()).origin == position.origin)
      settings.set_allowed_removals(kUsualRemovals);
    *settings.mutable_step() = StepTo(source, stored);

    const Clock::time_point start = Clock::now();
    Snapshot snapshot(database, config_, inspection, converter_);
    LINKREC_RETURN_IF_ERROR(snapshot.Begin(settings, exported));
    const auto summary = destination_.client.MakeEqual(
        [&](v1::MakeEqualRequest& message) { return snapshot.Fill(message); },
        [](const v1::Change& /*none*/) { return absl::OkStatus(); });
    if (!summary.ok()) wasted_ = Clock::now() - start;
    LINKREC_RETURN_IF_ERROR(summary.status());
    NoteSuccess();
    for (const v1::PartDifference& part : summary->parts()) {
      if (part.added() + part.removed() + part.changed() == 0) continue;
      log_(fmt::format("{}: added {}, removed {}, changed {}", part.part(), part.added(),
                       part.removed(), part.changed()));
    }
    return source;
  }

  const Config& config_;
  const Destination& destination_;
  const Log& log_;
  FactConverter converter_;
  // If this is not empty, it says why the stream has ended in a need to compare.
  std::string doubt_;
  bool has_warned_ = false;
  absl::Status last_fault_;
  milliseconds pause_ = kShortestPause;
  Clock::duration wasted_{};
};

}  // namespace

absl::Status Follow(const Config& config, const Destination& destination, const Log& log) {
  return Follower(config, destination, log).Run();
}

absl::Status CompareOnce(
    const Config& config, const Destination& destination, Settings settings, const Log& log,
    absl::FunctionRef<absl::Status(Client::Filler<v1::MakeEqualRequest>)> make_equal) {
  LINKREC_ASSIGN_OR_RETURN(Postgres database, Postgres::Connect(config.database));
  LINKREC_ASSIGN_OR_RETURN(const Inspection inspection,
                           Inspect(database, config, /*for_stream=*/false));
  LINKREC_ASSIGN_OR_RETURN(const Stored stored, ReadStored(config, destination));
  settings.set_graph(destination.graph);
  if (stored.revision > 0) settings.set_snapshot_revision(stored.revision);
  FactConverter converter(log);
  Snapshot snapshot(database, config, inspection, converter);
  LINKREC_RETURN_IF_ERROR(snapshot.Begin(std::move(settings)));
  return make_equal([&](v1::MakeEqualRequest& message) { return snapshot.Fill(message); });
}

absl::Status StopFollowing(const Config& config, const Destination& destination, const Log& log) {
  LINKREC_ASSIGN_OR_RETURN(Postgres database, Postgres::Connect(config.database));
  // PostgreSQL takes a moment to notice that a sync has ended.
  absl::StatusOr<std::optional<Slot>> found = FindSlot(database, config.name);
  for (const auto end = Clock::now() + kLongestPause;
       absl::IsUnavailable(found.status()) && Clock::now() < end;
       found = FindSlot(database, config.name))
    std::this_thread::sleep_for(kShortestPause);
  LINKREC_ASSIGN_OR_RETURN(const std::optional<Slot> slot, found);
  if (slot) {
    LINKREC_ASSIGN_OR_RETURN(Replication replication, Replication::Connect(config));
    LINKREC_RETURN_IF_ERROR(replication.DropSlot());
  }
  log(fmt::format("{} {}", slot ? "dropped the slot" : "the database has no slot", config.name));
  LINKREC_ASSIGN_OR_RETURN(const Stored stored, ReadStored(config, destination));
  if (stored.source.position().empty()) return absl::OkStatus();
  v1::Source gone;
  gone.set_name(config.name);
  LINKREC_RETURN_IF_ERROR(destination.Write({}, StepTo(gone, stored)).status());
  log("the graph no longer follows the database, and keeps its data");
  return absl::OkStatus();
}

}  // namespace linkrec::sync
