#include "client/sync/stream.h"

#include <ctime>

#include "absl/strings/str_split.h"
#include "client/sync/translator.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace linkrec::sync {
namespace {

// While the stream is behind, a write takes about this many rows.
constexpr size_t kRowsPerWrite = 2000;
constexpr std::chrono::seconds kLongestSilence(120);

absl::Status SchemaHasChanged(std::string_view how) {
  return absl::FailedPreconditionError(fmt::format(
      "the schema has changed, so the sync stops; once the config fits it, a new start compares "
      "everything. The change: {}",
      how));
}

}  // namespace

Position Position::Parse(const std::string& text) {
  std::vector<std::string> fields = absl::StrSplit(text, ' ');
  fields.resize(3);
  return {fields[1], fields[2], ParseLsn(fields[0])};
}

std::string Position::Text() const { return fmt::format("{} {} {}", LsnText(lsn), origin, state); }

absl::StatusOr<uint64_t> Destination::Write(std::vector<v1::Change> changes,
                                            const v1::SourceStep& step) const {
  size_t next = 0;
  const auto fill = [&](v1::WriteChangesRequest& message) {
    message.set_graph(graph);
    const size_t end = std::min(next + kMaxBatchSize, changes.size());
    for (size_t bytes = 0; next < end && bytes < kMaxRequestBytes / 4; ++next)
      bytes += (*message.add_changes() = std::move(changes[next])).ByteSizeLong();
    message.set_commit(next == changes.size());
    *message.mutable_step() = step;
    return absl::OkStatus();
  };
  LINKREC_ASSIGN_OR_RETURN(const v1::WriteChangesResponse response, client.WriteChanges(fill));
  return response.revision();
}

absl::Status Stream::Run() {
  LINKREC_RETURN_IF_ERROR(parts_.replication.Begin(reached_.lsn));
  absl::Status status;
  while (status.ok()) status = Step();
  const bool is_about_data = absl::IsFailedPrecondition(status) ||
                             absl::IsInvalidArgument(status) ||
                             HasReason(status, Reason::kAttributeNotFound);
  if (!is_about_data && !IsNeedOfComparison(status)) return status;
  // A changed schema would be the cause of whatever else has failed.
  if (absl::Status schema = CheckSchema(); absl::IsFailedPrecondition(schema)) return schema;
  // The same change would fail again, even once its row is mended. Only a snapshot gets past it.
  return is_about_data
             ? NeedsComparison(fmt::format("a change could not be read ({})", MessageOf(status)))
             : status;
}

absl::Status Stream::Step() {
  if (Clock::now() >= next_beat_) return Beat();
  const auto patience = waiting_.empty() ? next_beat_ - Clock::now() : Clock::duration();
  LINKREC_ASSIGN_OR_RETURN(
      const auto message,
      parts_.replication.Receive(std::chrono::ceil<std::chrono::milliseconds>(patience)));
  if (message) return Take(*message);
  if (!waiting_.empty()) return Store();
  if (Clock::now() - last_heard_ < kLongestSilence) return absl::OkStatus();
  return absl::UnavailableError("PostgreSQL has not answered for two minutes");
}

absl::Status Stream::Take(const Replication::Message& message) {
  last_heard_ = Clock::now();
  if (!message.data.empty()) {
    LINKREC_ASSIGN_OR_RETURN(std::optional<Transaction> ended, decoder_.Take(message.data));
    if (!ended || ended->end <= reached_.lsn) return absl::OkStatus();
    reached_.lsn = ended->end;
    reached_time_ = std::max(reached_time_, std::min(ended->commit_time, std::time(nullptr)));
    waiting_rows_ += ended->rows.size();
    if (!ended->rows.empty()) waiting_.push_back(*std::move(ended));
    return waiting_rows_ < kRowsPerWrite ? absl::OkStatus() : Store();
  }
  // This is how the slot gets past the log of other tables and databases.
  if (!decoder_.is_in_transaction()) reached_.lsn = std::max(reached_.lsn, message.sent);
  if (!message.wants_reply) return absl::OkStatus();
  // PostgreSQL does not shut down until all that it has sent is confirmed.
  if (reached_.Text() != stored_.position()) return Store();
  return parts_.replication.Confirm(reached_.lsn);
}

absl::Status Stream::CheckSchema() const {
  const absl::StatusOr<Inspection> now =
      Inspect(parts_.database, parts_.config, /*for_stream=*/true);
  if (absl::IsFailedPrecondition(now.status())) return SchemaHasChanged(MessageOf(now.status()));
  LINKREC_RETURN_IF_ERROR(now.status());
  const Schema& then = parts_.inspection.schema;
  if (const auto change = FirstChange(then, now->schema))
    return SchemaHasChanged(Printable(*change));
  if (now->state == parts_.inspection.state) return absl::OkStatus();
  return NeedsComparison(
      "a table was rewritten, or its partitions, indexes or publication have changed");
}

absl::Status Stream::Beat() {
  // While a migration locks a table, the check is left to a later beat.
  LINKREC_RETURN_IF_ERROR(parts_.database.Run("SET lock_timeout = 50"));
  absl::Status schema = CheckSchema();
  if (!schema.ok() && !absl::IsUnavailable(schema)) return schema;
  LINKREC_RETURN_IF_ERROR(parts_.database.Run("SET lock_timeout = 0"));
  if (probe_ && probe_->lsn <= reached_.lsn) {
    reached_time_ = std::max(reached_time_, probe_->time);
    probe_.reset();
  }
  if (!probe_) {
    const int64_t now = std::time(nullptr);
    LINKREC_ASSIGN_OR_RETURN(const Lsn end, EndOfLog(parts_.database));
    probe_ = {end, now};
    if (end <= reached_.lsn) reached_time_ = now;
  }
  LINKREC_RETURN_IF_ERROR(Store());
  next_beat_ = Clock::now() + kHeartbeat;
  return parts_.replication.Confirm(reached_.lsn, /*wants_reply=*/true);
}

absl::Status Stream::Store() {
  LINKREC_ASSIGN_OR_RETURN(
      std::vector<v1::Change> changes,
      Translate(parts_.database, parts_.inspection.schema, waiting_, parts_.converter));
  if (changes.size() > kMaxChanges)
    return NeedsComparison("a transaction is too large for one write");
  v1::SourceStep step;
  step.set_previous_position(stored_.position());
  stored_.set_position(reached_.Text());
  stored_.set_time(reached_time_);
  *step.mutable_source() = stored_;
  const absl::Status written = parts_.destination.Write(std::move(changes), step).status();
  if (HasReason(written, Reason::kNodeNotFound))
    return NeedsComparison("the id of a deleted account is in use again");
  LINKREC_RETURN_IF_ERROR(written);
  waiting_.clear();
  waiting_rows_ = 0;
  return parts_.replication.Confirm(reached_.lsn);
}

}  // namespace linkrec::sync
