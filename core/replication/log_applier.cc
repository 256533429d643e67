#include "core/replication/log_applier.h"

#include <ctime>

#include "core/base/attempt.h"
#include "core/base/error.h"
#include "core/base/ticker.h"
#include "core/models/model_codec.h"
#include "core/models/model_records.h"
#include "core/replication/trimmed_entries.h"

namespace linkrec {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kRetryInterval(250);
constexpr milliseconds kNoRoomInterval(10'000);
constexpr milliseconds kInspectionInterval(500);
// A NATS server that has just become the leader answers before it has applied all that it has.
constexpr milliseconds kMismatchPatience(1500);
constexpr size_t kMostEntries = 2000;
constexpr size_t kMostBytes = 4 << 20;

absl::Status Mismatch(std::string_view cause) {
  return Error(Reason::kLogMismatch,
               "this replica refuses writes, because {}; see docs/replicas.md", cause);
}

// Any other result of a change of models is a fault of this replica, and not the entry's outcome.
bool IsTheSameEverywhere(const absl::Status& result) {
  return result.ok() || HasReason(result, Reason::kGraphNotFound) ||
         HasReason(result, Reason::kModelNotFound);
}

// Another NATS server may be within reach, so a reader that has worked for a while and then fails
// is no reason to refuse writes.
absl::Status UnlessLongAfter(ReplicaProgress::Clock::time_point start, absl::Status failure) {
  return ReplicaProgress::Clock::now() - start > kRetryInterval ? absl::OkStatus()
                                                                : std::move(failure);
}

// Waits a moment for one entry, and returns it with those that have come meanwhile.
absl::StatusOr<std::vector<Log::Entry>> NextEntries(Log::Reader& reader) {
  std::vector<Log::Entry> entries;
  for (size_t bytes = 0; entries.size() < kMostEntries && bytes < kMostBytes;) {
    LINKREC_ASSIGN_OR_RETURN(auto entry, reader.Next(milliseconds(entries.empty() ? 100 : 0)));
    if (!entry) break;
    bytes += entries.emplace_back(*std::move(entry)).bytes.size();
  }
  return entries;
}

}  // namespace

LogApplier::LogApplier(Log& log, Snapshots& snapshots, ReplicaProgress& progress, EngineParts state)
    : log_(log),
      snapshots_(snapshots),
      progress_(progress),
      state_(std::move(state)),
      thread_([this](const std::stop_token& stop) { Loop(stop); }) {}

void LogApplier::Loop(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    milliseconds pause = kRetryInterval;
    // Reporting takes memory too.
    Attempt("reporting a fault", [&] {
      absl::Status fault =
          Attempt("an entry or a snapshot of the log", [&] { return ReadAndApply(stop); });
      pause = fault.ok() ? milliseconds(0) : NoteFailure(std::move(fault));
      return absl::OkStatus();
    }).IgnoreError();
    Sleep(stop, pause);
  }
}

milliseconds LogApplier::NoteFailure(absl::Status fault) {
  const auto now = ReplicaProgress::Clock::now();
  if (!HasReason(fault, Reason::kLogMismatch)) {
    mismatched_since_.reset();
  } else if (!mismatched_since_) {
    mismatched_since_ = now;
    state_.log(Severity::kInfo, fmt::format("unless this passes, {}", MessageOf(fault)));
  }
  if (mismatched_since_ && now - *mismatched_since_ < kMismatchPatience) {
    fault = Error(Reason::kCatchingUp,
                  "the log does not fit this replica's store, perhaps only for a moment");
  }
  if (!HasAnyReason(fault)) fault = MakeError(Reason::kLogUnavailable, MessageOf(fault));
  Report(fault);
  const bool offer_too_large = mark().identity.empty() && absl::IsResourceExhausted(fault);
  return offer_too_large ? kNoRoomInterval : kRetryInterval;
}

void LogApplier::Report(const absl::Status& fault) {
  if (fault.ok()) mismatched_since_.reset();
  progress_.SetFault(fault);
  if (std::exchange(reported_, fault) == fault) return;
  state_.log(fault.ok() ? Severity::kInfo : Severity::kError,
             fault.ok() ? fmt::format("applying the log from position {}", mark().position)
                        : std::string(fault.message()));
}

absl::Status LogApplier::ReadAndApply(const std::stop_token& stop) {
  LINKREC_RETURN_IF_ERROR(state_.committer.failure());
  if (mark().identity.empty()) return Join();
  LINKREC_ASSIGN_OR_RETURN(uint64_t last, Inspect());
  if (last > mark().position) {
    const absl::Status next = log_.Get(mark().position + 1).status();
    if (!next.ok()) return absl::IsNotFound(next) ? SkipToSnapshot() : next;
  }
  LINKREC_ASSIGN_OR_RETURN(const auto reader, log_.Read(mark().position + 1));

  const auto started = ReplicaProgress::Clock::now();
  auto inspected = started;
  while (!stop.stop_requested()) {
    absl::StatusOr<std::vector<Log::Entry>> next = NextEntries(*reader);
    if (!next.ok()) return UnlessLongAfter(started, next.status());
    std::vector<Log::Entry>& entries = *next;
    const size_t count = entries.size();
    const uint64_t first = mark().position + 1;
    size_t in_order = 0;
    while (in_order < count && entries[in_order].position == first + in_order) ++in_order;
    entries.resize(in_order);
    const absl::Status applied = Apply(entries);
    if (!applied.ok()) return absl::IsNotFound(applied) ? SkipToSnapshot() : applied;
    if (in_order < count) return absl::OkStatus();
    if (count > 0 || mark().position >= last) Report(absl::OkStatus());

    if (ReplicaProgress::Clock::now() - inspected < kInspectionInterval) continue;
    if (count == 0 && last > mark().position)
      return absl::OkStatus();  // the reader has fallen silent
    LINKREC_ASSIGN_OR_RETURN(last, Inspect());
    inspected = ReplicaProgress::Clock::now();
  }
  return absl::OkStatus();
}

absl::Status LogApplier::Join() {
  LINKREC_RETURN_IF_ERROR(log_.Create());
  LINKREC_ASSIGN_OR_RETURN(const Log::Extent extent, log_.GetExtent());
  LINKREC_ASSIGN_OR_RETURN(const std::optional<LogMark> start, snapshots_.Offer(extent));
  if (start) return state_.committer.Commit({}, start).status();
  if (state_.committer.Current()->revision == 0) return snapshots_.Install(extent.identity, 0);
  return Mismatch(
      "its store has data of its own, and the log was started from other data. If this data is the "
      "right one, start this replica first, with a new --nats-name");
}

absl::StatusOr<uint64_t> LogApplier::Inspect() {
  const auto asked = ReplicaProgress::Clock::now();
  const LogMark own = mark();
  const absl::StatusOr<Log::Extent> extent = log_.GetExtent();
  if (absl::IsNotFound(extent.status())) return Mismatch("the log that it has applied is gone");
  LINKREC_RETURN_IF_ERROR(extent.status());
  if (extent->identity != own.identity)
    return Mismatch("another log has taken the name of the one that it has applied");
  if (extent->last < own.position) {
    return Mismatch(
        fmt::format("it has applied {} entries, and the log has lost some of them", own.position));
  }
  if (own.position > 0) {
    const absl::StatusOr<std::string> entry = log_.Get(own.position);
    if (!entry.ok() && !absl::IsNotFound(entry.status())) return entry.status();
    LINKREC_ASSIGN_OR_RETURN(const bool differs, entry.ok()
                                                     ? FingerprintOf(*entry) != own.fingerprint
                                                     : HadAnotherEntry(log_, own));
    if (differs)
      return Mismatch(
          fmt::format("the log has rewritten entry {}, which it has applied", own.position));
  }
  progress_.NoteEndOfLog(extent->last, asked);
  return extent->last;
}

absl::Status LogApplier::SkipToSnapshot() {
  LINKREC_RETURN_IF_ERROR(Inspect().status());
  const LogMark own = mark();
  LINKREC_ASSIGN_OR_RETURN(const bool possible, snapshots_.Reach(own.identity, own.position + 1));
  if (!possible)
    return Mismatch(
        fmt::format("the log has a gap at entry {}, and no snapshot beyond it", own.position + 1));
  progress_.NoteFallenBehind();
  LINKREC_RETURN_IF_ERROR(snapshots_.Install(own.identity, own.position + 1));
  progress_.NoteApplied({});
  return absl::OkStatus();
}

absl::StatusOr<LogEntry> LogApplier::Resolve(const Log::Entry& entry) {
  std::optional<LogEntry> decoded = LogEntry::Decode(entry.bytes);
  if (decoded && decoded->message.has_object()) {
    LINKREC_ASSIGN_OR_RETURN(const std::string bytes, log_.GetObject(decoded->message.object()));
    decoded = LogEntry::Decode(bytes);
  }
  if (decoded && !decoded->message.has_object()) return *std::move(decoded);
  return Mismatch(
      fmt::format("it cannot read entry {}, which may be from a later version", entry.position));
}

absl::Status LogApplier::Apply(const std::vector<Log::Entry>& entries) {
  LogMark reached = mark();
  const auto mark_of = [&](const Log::Entry& entry) {
    reached.position = entry.position;
    reached.fingerprint = FingerprintOf(entry.bytes);
    reached.time = std::time(nullptr);
    return reached;
  };
  std::vector<Command> commands;
  std::vector<EntryOutcome> outcomes;
  // Commits the commands that have been gathered, which are the entries just before `end`.
  const auto commit = [&](size_t end) -> absl::Status {
    if (commands.empty()) return absl::OkStatus();
    LINKREC_ASSIGN_OR_RETURN(
        const auto results,
        state_.committer.Commit(std::exchange(commands, {}), mark_of(entries[end - 1])));
    for (size_t i = 0; i < results.size(); ++i) {
      outcomes[i].status = results[i].status();
      outcomes[i].write = results[i].value_or(WriteResult());
    }
    progress_.NoteApplied(std::exchange(outcomes, {}));
    return absl::OkStatus();
  };
  for (size_t i = 0; i < entries.size(); ++i) {
    absl::StatusOr<LogEntry> entry = Resolve(entries[i]);
    if (entry.ok()) reached.format = std::max(reached.format, entry->format);
    if (entry.ok() && entry->message.has_command()) {
      commands.push_back(entry->TakeCommand());
      outcomes.push_back({entry->message.id()});
      continue;
    }
    LINKREC_RETURN_IF_ERROR(commit(i));
    LINKREC_RETURN_IF_ERROR(entry.status());
    LINKREC_RETURN_IF_ERROR(ApplyAlone(*entry, mark_of(entries[i])));
  }
  return commit(entries.size());
}

absl::Status LogApplier::AddModel(const LogEntry& entry, const LogMark& mark,
                                  EntryOutcome& outcome) {
  const internal::NewModel& added = entry.message.new_model();
  const v1::ModelInfo info = InfoOf(added.record());
  absl::StatusOr<LearnedModel> learned = DecodeModel(entry.model_body, added.record().version());
  if (!learned.ok()) {
    return Mismatch(fmt::format(
        "it cannot read the model of entry {}, which may be from a later version", mark.position));
  }
  const auto stored =
      state_.shelf.Add(added.graph(), LiveModel(info, *std::move(learned)), {}, mark.fingerprint);
  outcome.status = stored.status();
  outcome.model_version = stored.value_or(info).version();
  return absl::OkStatus();
}

// Models are not stored in one batch with the mark. So a change of them carries its entry's
// fingerprint, and is not made again if a crash came between the two.
absl::Status LogApplier::ApplyAlone(const LogEntry& entry, const LogMark& mark) {
  EntryOutcome outcome{entry.message.id()};
  switch (entry.message.kind_case()) {
    case internal::Entry::kNewModel:
      LINKREC_RETURN_IF_ERROR(AddModel(entry, mark, outcome));
      break;
    case internal::Entry::kModelChoice: {
      const internal::ModelChoice& chosen = entry.message.model_choice();
      outcome.status = state_.shelf.Use(chosen.graph(), chosen.version(), mark.fingerprint);
      break;
    }
    case internal::Entry::kCheckpoint: {
      Contents contents = state_.Pin();
      contents.checkpoint = mark.position;
      progress_.KeepCheckpoint(std::move(contents));
      break;
    }
    case internal::Entry::kNoChange:
      break;
    case internal::Entry::kCommand:
    case internal::Entry::kObject:
    case internal::Entry::KIND_NOT_SET:
      return absl::InternalError("the entry has the wrong kind");
  }
  if (absl::IsUnavailable(outcome.status) || absl::IsResourceExhausted(outcome.status))
    return outcome.status;
  if (!IsTheSameEverywhere(outcome.status)) {
    return Error(Reason::kStorageFailed,
                 "this replica cannot apply entry {}, because it cannot read a model in its store "
                 "({}); restart it on an empty folder",
                 mark.position, MessageOf(outcome.status));
  }
  LINKREC_RETURN_IF_ERROR(state_.committer.Commit({}, mark).status());
  progress_.NoteApplied({std::move(outcome)});
  return absl::OkStatus();
}

}  // namespace linkrec
