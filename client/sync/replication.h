// A replication slot, and the stream that comes from it.

#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "client/sync/pgoutput.h"
#include "client/sync/postgres.h"

namespace linkrec::sync {

// The text is as PostgreSQL writes it, such as "16/B374D848". What is malformed counts as 0.
Lsn ParseLsn(std::string_view text);
std::string LsnText(Lsn lsn);

// Returns how far the stream would have to come to have all commits so far.
absl::StatusOr<Lsn> EndOfLog(Postgres& database);

struct Slot {
  // A slot is lost once PostgreSQL has removed log that it needs.
  bool is_lost = false;
  // The stream cannot begin before this.
  Lsn confirmed = 0;
};

// Returns nothing if there is no such slot. Fails if it is in use, or is of another kind.
absl::StatusOr<std::optional<Slot>> FindSlot(Postgres& database, const std::string& name);

// A replication connection for one slot.
class Replication {
 public:
  struct Start {
    Lsn lsn = 0;
    // This names a snapshot of all before that, which others can adopt until the next call.
    std::string snapshot;
  };

  struct Message {
    // This is a message of pgoutput, or empty for a keepalive.
    std::string data;
    // These two are for a keepalive. All that was committed before the position has been sent.
    Lsn sent = 0;
    bool wants_reply = false;
  };

  static absl::StatusOr<Replication> Connect(const Config& config);

  // Returns what tells this server's log from that of a copy which has gone its own way.
  absl::StatusOr<std::string> Identify();

  // This waits for the transactions that are open.
  absl::StatusOr<Start> CreateSlot();
  absl::Status DropSlot();

  // Starts the stream with the first transaction that ends after that position.
  absl::Status Begin(Lsn lsn);
  absl::StatusOr<std::optional<Message>> Receive(std::chrono::milliseconds patience);
  // Lets PostgreSQL remove the log before that position.
  absl::Status Confirm(Lsn lsn, bool wants_reply = false);

 private:
  Replication(Postgres connection, const Config& config)
      : connection_(std::move(connection)), slot_(config.name), publication_(config.publication) {}

  Postgres connection_;
  std::string slot_;
  std::string publication_;
};

}  // namespace linkrec::sync
