#include "client/sync/replication.h"

#include <charconv>

#include "core/base/error.h"

namespace linkrec::sync {

Lsn ParseLsn(std::string_view text) {
  uint32_t high = 0;
  uint32_t low = 0;
  const char* const slash = std::from_chars(text.begin(), text.end(), high, 16).ptr;
  if (slash == text.end() || *slash != '/') return 0;
  std::from_chars(slash + 1, text.end(), low, 16);
  return Lsn{high} << 32 | low;
}

std::string LsnText(Lsn lsn) { return fmt::format("{:X}/{:X}", lsn >> 32, lsn & 0xffff'ffff); }

absl::StatusOr<Lsn> EndOfLog(Postgres& database) {
  LINKREC_ASSIGN_OR_RETURN(
      const Rows rows,
      database.Query("SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() "
                     "ELSE pg_current_wal_flush_lsn() END"));
  return ParseLsn(rows.At(0, 0));
}

absl::StatusOr<std::optional<Slot>> FindSlot(Postgres& database, const std::string& name) {
  LINKREC_ASSIGN_OR_RETURN(const Rows rows, database.Query(R"(
      SELECT plugin = 'pgoutput' AND database = current_database(), active_pid,
             wal_status = 'lost', confirmed_flush_lsn
      FROM pg_replication_slots WHERE slot_name = $1)",
                                                           {name}));
  if (rows.size() == 0) return std::nullopt;
  if (!rows.IsTrue(0, 0)) {
    return absl::FailedPreconditionError(fmt::format(
        "the replication slot {} is for another database or program; set `name` to another", name));
  }
  if (!rows.At(0, 1).empty()) {
    return absl::UnavailableError(fmt::format(
        "the replication slot {} is in use, by PostgreSQL's process {}", name, rows.At(0, 1)));
  }
  return Slot{rows.IsTrue(0, 2), ParseLsn(rows.At(0, 3))};
}

absl::StatusOr<Replication> Replication::Connect(const Config& config) {
  LINKREC_ASSIGN_OR_RETURN(Postgres connection,
                           Postgres::Connect(config.database, Postgres::Use::kReplication));
  return Replication(std::move(connection), config);
}

absl::StatusOr<std::string> Replication::Identify() {
  LINKREC_ASSIGN_OR_RETURN(const Rows rows, connection_.Query("IDENTIFY_SYSTEM"));
  return fmt::format("system {} timeline {}", rows.At(0, 0), rows.At(0, 1));
}

absl::StatusOr<Replication::Start> Replication::CreateSlot() {
  LINKREC_ASSIGN_OR_RETURN(
      const Rows rows,
      connection_.Query(fmt::format("CREATE_REPLICATION_SLOT {} LOGICAL pgoutput EXPORT_SNAPSHOT",
                                    QuotedName(slot_))));
  return Start{ParseLsn(rows.At(0, 1)), rows.Text(0, 2)};
}

absl::Status Replication::DropSlot() {
  return connection_.Run("DROP_REPLICATION_SLOT " + QuotedName(slot_));
}

absl::Status Replication::Begin(Lsn lsn) {
  return connection_.Run(fmt::format(
      "START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names '{}')",
      QuotedName(slot_), LsnText(lsn), publication_));
}

absl::StatusOr<std::optional<Replication::Message>> Replication::Receive(
    std::chrono::milliseconds patience) {
  const absl::StatusOr<std::string> bytes = connection_.Receive(patience);
  if (!bytes.ok()) return bytes.status();
  if (bytes->empty()) return std::nullopt;
  ByteReader reader(*bytes);
  Message message;
  if (reader.BigEndian<uint8_t>() == 'w') {
    reader.Take(24);  // two positions, and the server's clock
    message.data = reader.Take(reader.remaining());
  } else {
    message.sent = reader.BigEndian<Lsn>();
    reader.Take(8);  // the server's clock
    message.wants_reply = reader.BigEndian<uint8_t>() != 0;
  }
  return message;
}

absl::Status Replication::Confirm(Lsn lsn, bool wants_reply) {
  std::string message = "r";
  // These say what has been received, flushed and applied. Nothing depends on the clock after them.
  for (const uint64_t field : {lsn, lsn, lsn, Lsn{0}}) PutBigEndian(message, field);
  message += static_cast<char>(wants_reply);
  return connection_.Send(message);
}

}  // namespace linkrec::sync
